package ralph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
)

// progress is how far a plan has come on a branch. It is read from the commits alone.
type progress struct {
	// commits are the plan's commits, oldest first.
	commits []gitx.Commit
	// done maps the id of each done group to its commit, or to "" if it came ticked.
	done map[string]string
}

func (p progress) isDone(id string) bool {
	_, done := p.done[id]
	return done
}

func (e *Engine) progress(ctx context.Context, s *Stored, tip string) (progress, error) {
	commits, err := e.Repo.Log(ctx, gitx.LogRequest{Tip: tip, Not: []string{s.Floor}, Containing: PlanTrailer + ": " + s.Name})
	if err != nil {
		return progress{}, err
	}
	p := progress{done: map[string]string{}}
	byKey, byID := map[string]string{}, map[string]string{}
	for _, commit := range commits {
		if !slices.Contains(Trailers(commit.Message, PlanTrailer), s.Name) {
			continue
		}
		p.commits = append(p.commits, commit)
		for _, key := range Trailers(commit.Message, KeyTrailer) {
			byKey[key] = commit.ID
		}
		for _, id := range tasksByHand(commit.Message, s.Name) {
			byID[id] = commit.ID
		}
	}
	for _, group := range s.Groups {
		if commit := cmp.Or(byKey[group.Key], byID[group.ID]); commit != "" || group.Ticked {
			p.done[group.ID] = commit
		}
		delete(byKey, group.Key)
	}
	if len(byKey) > 0 && len(p.done) < len(s.Groups) {
		err = e.recogniseAmended(s, byKey, p.done)
	}
	return p, err
}

// tasksByHand lists the groups of a plan that a message names without a key, as a person
// does. A squashed commit may hold them among keyed groups, and those of other plans.
func tasksByHand(message, planName string) (ids []string) {
	if len(Trailers(message, TaskTrailer)) <= len(Trailers(message, KeyTrailer)) {
		return nil
	}
	current, lines := Trailers(message, PlanTrailer)[0], strings.Split(message+"\n", "\n")
	for i, line := range lines[:len(lines)-1] {
		if named := Trailers(line, PlanTrailer); named != nil {
			current = named[0]
		} else if current == planName && Trailers(lines[i+1], KeyTrailer) == nil {
			ids = append(ids, Trailers(line, TaskTrailer)...)
		}
	}
	return ids
}

// recogniseAmended marks as done each group that a landed group of an earlier revision covers.
func (e *Engine) recogniseAmended(s *Stored, landed, done map[string]string) error {
	view, err := e.Ledger.View()
	if err != nil {
		return err
	}
	for _, record := range s.earlier {
		earlier, _, err := readRevision(view, record)
		if err != nil {
			return err
		}
		for _, old := range earlier.Groups {
			commit, hasLanded := landed[old.Key]
			if !hasLanded {
				continue
			}
			for _, group := range s.Groups {
				if _, isDone := done[group.ID]; !isDone && old.Covers(group) {
					done[group.ID] = commit
					delete(landed, old.Key)
					break
				}
			}
		}
	}
	return nil
}

func groupStatus(group plan.Group, state event.State) event.Group {
	return event.Group{
		ID: group.ID, Title: group.Title, State: state, Agent: group.Agent,
		Depends: append([]string{}, group.Depends...), Checks: append([]string{}, group.Checks...),
	}
}

// PlanStatus is a plan and where each of its groups stands.
type PlanStatus struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Branch is where the plan builds.
	Branch   string        `json:"branch"`
	Approved bool          `json:"approved"`
	Checks   []string      `json:"checks"`
	Groups   []event.Group `json:"groups"`
	Text     string        `json:"text"`
}

// Count returns how many groups are in a state.
func (s PlanStatus) Count(state event.State) int {
	count := 0
	for _, group := range s.Groups {
		if group.State == state {
			count++
		}
	}
	return count
}

// Status reads a plan's state on a branch; on the one that a run would build on, if branch is "".
func (e *Engine) Status(ctx context.Context, s *Stored, branch string) (PlanStatus, error) {
	target, err := e.targetOf(ctx, s, branch)
	if err != nil {
		return PlanStatus{}, err
	}
	view, err := e.Ledger.View()
	if err != nil {
		return PlanStatus{}, err
	}
	running := map[string]bool{}
	for _, run := range e.unfinishedRuns() {
		if run.Plan == s.Name && run.running != nil {
			running = run.running
		}
	}
	status := PlanStatus{Name: s.Name, Title: s.Title, Branch: target.branch, Approved: s.Approved, Checks: append([]string{}, s.Checks...), Text: s.Text}
	for _, group := range s.Groups {
		state := groupStatus(group, event.Open)
		switch {
		case target.isDone(group.ID):
			state.State, state.Commit = event.Done, target.done[group.ID]
		case running[group.ID]:
			state.State = event.Running
		default:
			outcomes, err := Outcomes(view, s.Name, group.Key)
			if err != nil {
				return PlanStatus{}, err
			}
			if last := len(outcomes) - 1; last >= 0 && outcomes[last].State != event.Done {
				state.State, state.Reason = outcomes[last].State, outcomes[last].Reason
			}
			state.Ref = e.keptAt(groupShelf(s.Name, group))
		}
		status.Groups = append(status.Groups, state)
	}
	return status, nil
}
