// Package score sums up each agent's record from the ledger.
package score

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// Score is one agent's record, over all its models.
type Score struct {
	Agent         string `json:"agent"`
	PlansAccepted int    `json:"plansAccepted"`
	GroupsLanded  int    `json:"groupsLanded"`
	// GroupsFirstTry counts the landed groups that needed no repair and no fresh start.
	GroupsFirstTry int `json:"groupsFirstTry"`
	// Repairs counts the repair calls that its groups needed, and Fixes the findings that it fixed.
	Repairs           int         `json:"repairs"`
	Fixes             int         `json:"fixes"`
	FindingsConfirmed int         `json:"findingsConfirmed"`
	FindingsRejected  int         `json:"findingsRejected"`
	Calls             int         `json:"calls"`
	FailedCalls       int         `json:"failedCalls"`
	Seconds           float64     `json:"seconds"`
	Usage             event.Usage `json:"usage"`
}

// Board holds the scores, the agent that landed most first.
type Board struct {
	Agents       []Score `json:"agents"`
	Repositories int     `json:"repositories"`
	// Skipped lists the known repositories that could not be read.
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped is a repository that is left out of the sum.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Of returns an agent's score, which is zero if it has no record.
func (b Board) Of(name string) Score {
	name = agent.NameOf(name)
	if at := slices.IndexFunc(b.Agents, func(s Score) bool { return s.Agent == name }); at >= 0 {
		return b.Agents[at]
	}
	return Score{Agent: name}
}

// Read scores the engine's repository. It reads only the records that are new since it last did.
func Read(ctx context.Context, e *ralph.Engine) (Board, error) {
	facts, err := load(ctx, e.Repo, e.StateDir)
	return Board{Agents: tally(facts), Repositories: 1}, err
}

// Global scores every known repository, and the engine's if there is one.
// A record's path is unique, so one that clones share counts once.
func Global(ctx context.Context, e *ralph.Engine) (Board, error) {
	known, err := ralph.KnownRepositories()
	if err != nil {
		return Board{}, err
	}
	var board Board
	all := map[string]fact{}
	if e != nil {
		if all, err = load(ctx, e.Repo, e.StateDir); err != nil {
			return board, err
		}
		board.Repositories++
	}
	for _, other := range known {
		if e != nil && other.StateDir == e.StateDir {
			continue
		}
		facts, err := loadKnown(ctx, other)
		if ctx.Err() != nil {
			return board, context.Cause(ctx)
		} else if err != nil {
			board.Skipped = append(board.Skipped, Skipped{other.Checkout, err.Error()})
			continue
		}
		maps.Copy(all, facts)
		board.Repositories++
	}
	board.Agents = tally(all)
	return board, nil
}

func loadKnown(ctx context.Context, known ralph.Known) (map[string]fact, error) {
	repo, err := gitx.Open(ctx, known.Checkout)
	if err != nil {
		return nil, fmt.Errorf("it has moved or gone; remove %s to forget it", known.StateDir)
	}
	defer repo.Close()
	return load(ctx, repo, known.StateDir)
}

// sheet is a tally in progress.
type sheet struct {
	scores map[string]*Score
	// accepted is by plan and agent, and stumbled by group and agent.
	accepted, stumbled map[[2]string]bool
	// finders is by finding and reviewer. Later opinions only carry a finding over, whoever gives them.
	finders map[[2]string]string
	// upheld is by finding, and holds its last verdict.
	upheld map[string]bool
}

func tally(facts map[string]fact) []Score {
	s := sheet{map[string]*Score{}, map[[2]string]bool{}, map[[2]string]bool{}, map[[2]string]string{}, map[string]bool{}}
	stamp := func(record string) string { return record[strings.LastIndexByte(record, '/')+1:] }
	for _, record := range slices.SortedFunc(maps.Keys(facts), func(a, b string) int { return cmp.Compare(stamp(a), stamp(b)) }) {
		s.add(facts[record])
	}
	credited := map[[2]string]bool{}
	for key, finder := range s.finders {
		upheld, judged := s.upheld[key[0]]
		if !judged || !first(credited, key[0], finder) {
			continue
		}
		if upheld {
			s.of(finder).FindingsConfirmed++
		} else {
			s.of(finder).FindingsRejected++
		}
	}
	scores := []Score{}
	for _, score := range s.scores {
		scores = append(scores, *score)
	}
	slices.SortFunc(scores, func(a, b Score) int { return cmp.Or(b.GroupsLanded-a.GroupsLanded, cmp.Compare(a.Agent, b.Agent)) })
	return scores
}

// first adds a pair to a set, and reports whether it is new.
func first(set map[[2]string]bool, a, b string) bool {
	known := set[[2]string{a, b}]
	set[[2]string{a, b}] = true
	return !known
}

func (s *sheet) of(name string) *Score {
	if s.scores[name] == nil {
		s.scores[name] = &Score{Agent: name}
	}
	return s.scores[name]
}

func (s *sheet) add(f fact) {
	for _, planner := range f.Planners {
		if first(s.accepted, f.Subject, planner) {
			s.of(planner).PlansAccepted++
		}
	}
	if o := f.Outcome; o != nil {
		score, group := s.of(f.Agent), [2]string{f.Subject, f.Agent}
		score.Repairs += o.Repairs
		s.stumbled[group] = s.stumbled[group] || o.Stumbled
		if o.Landed {
			if score.GroupsLanded++; !s.stumbled[group] {
				score.GroupsFirstTry++
			}
			delete(s.stumbled, group)
		}
	}
	for _, id := range f.Raised {
		key := [2]string{id, f.Subject}
		s.finders[key] = cmp.Or(s.finders[key], f.Agent)
	}
	for _, v := range f.Verdicts {
		if s.upheld[v.Finding] = v.Upheld; v.Fixer != "" {
			s.of(v.Fixer).Fixes++
		}
	}
	for _, spent := range f.Spent {
		s.of(spent.Agent).spend(spent)
	}
}

func (s *Score) spend(more Score) {
	s.Calls, s.FailedCalls, s.Seconds, s.Usage = s.Calls+more.Calls, s.FailedCalls+more.FailedCalls, s.Seconds+more.Seconds, s.Usage.Plus(more.Usage)
}
