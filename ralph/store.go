package ralph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/plan"
)

// The ends of the names of a plan's records, which lie in plans/NAME.
const (
	requestRecord   = "-request.md"
	questionsRecord = "-questions.json"
	answersRecord   = "-answers.md"
	feedbackRecord  = "-feedback.md"
	revisionRecord  = "-plan.md"
	acceptedRecord  = "-accepted.json"
	rejectedRecord  = "-rejected.json"
	// plansJournal says which plans were touched lately.
	plansJournal = "activity/plans"
)

func planDir(name string) string { return "plans/" + name }

func planRecord(name, kind string) string { return planDir(name) + "/" + ledger.Stamp() + kind }

// Origin is where a plan came from.
type Origin struct {
	Name string `json:"name"`
	// ID tells apart the plans that different clones made under one name.
	ID string `json:"id,omitempty"`
	// Branch was checked out when the plan was made. For a batch, which leaves the checkout alone, it is the plan's own.
	Branch string `json:"branch,omitempty"`
	// Floor is a commit that none of the plan's commits comes before.
	Floor string `json:"floor,omitempty"`
	// Source is the plan's file: relative to the checkout if it is inside.
	Source string `json:"source,omitempty"`
	// Request is the digest of the request that the newest revision answers.
	Request string `json:"request,omitempty"`
	// Agent wrote the newest revision.
	Agent string `json:"agent,omitempty"`
}

// Stored is the revision of a plan that counts: the newest that was not rejected.
type Stored struct {
	*plan.Plan
	Origin
	Text string
	// Approved says that someone accepted this text in this repository, not only on the ledger.
	Approved bool
	// drafted says that this revision was written in this repository.
	drafted bool
	// hasNamesake says that another clone made a plan of this name.
	hasNamesake bool
	// record is this revision's, and earlier lists those of the accepted revisions before it.
	record  string
	earlier []string
}

// Handle is what to type for this plan and no other.
func (s *Stored) Handle() string {
	if s.hasNamesake && s.ID != "" {
		return s.Name + "@" + s.ID
	}
	return s.Name
}

// ErrNoPlan means that no plan has the name, or that there is no plan at all.
var ErrNoPlan = errors.New("no plan")

// LoadPlan reads a plan from the ledger. NAME@ID picks one of several that clones gave the same name.
func (e *Engine) LoadPlan(name string) (*Stored, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	name, id, _ := strings.Cut(name, "@")
	if !isPlanName(name) {
		return nil, ErrNoPlan
	}
	namesakes, err := e.namesakes(view, name)
	if err != nil {
		return nil, err
	}
	if namesakes = slices.DeleteFunc(namesakes, func(s *Stored) bool { return id != "" && s.ID != id }); len(namesakes) == 0 {
		return nil, ErrNoPlan
	}
	return e.meant(namesakes), nil
}

// isPlanName keeps a name from another clone from meaning anything in a ref, a path or a command.
func isPlanName(name string) bool {
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '-' && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	})
}

func originRecord(revision string) string {
	return strings.TrimSuffix(revision, revisionRecord) + "-origin.json"
}

func readRevision(view *ledger.View, record string) (*plan.Plan, string, error) {
	text, err := view.Text(record)
	if err != nil {
		return nil, "", err
	}
	parsed, err := plan.Parse([]byte(text))
	if err != nil {
		return nil, "", ledger.Damaged(record, err)
	}
	return parsed, text, nil
}

// revisionRecords are the records of a new revision.
func revisionRecords(s *Stored) []ledger.Record {
	origin := revisionOrigin{s.Origin, stampOf(s.record)}
	s.record = planRecord(s.Name, revisionRecord)
	return []ledger.Record{
		ledger.Text(s.record, s.Text),
		ledger.JSON(originRecord(s.record), origin),
		ledger.JSON(ledger.Dated(plansJournal, ledger.Stamp()+".json"), s.Origin),
	}
}

// accept approves the plan here and on the ledger, in one commit with any records before it.
func (e *Engine) accept(ctx context.Context, s *Stored, records ...ledger.Record) error {
	if err := e.Ledger.Append(ctx, "Accept plan "+s.Name, append(records, verdictRecord(s, acceptedRecord))...); err != nil {
		return err
	}
	s.Approved = true
	return errors.Join(e.setMemo(approvedMemo, s.wording(), "yes"), e.setMemo(chosenMemo, s.Name, s.ID), e.setMemo(rejectedMemo, s.record, ""))
}

// reject turns a revision down. One that another clone has accepted still counts there.
func (e *Engine) reject(ctx context.Context, s *Stored) error {
	if err := e.Ledger.Append(ctx, "Reject plan "+s.Name, verdictRecord(s, rejectedRecord)); err != nil {
		return err
	}
	return e.setMemo(rejectedMemo, s.record, "yes")
}

// recentPlans bounds the search for a plan that was not named.
const recentPlans = 200

// FindPlan returns the plan that was touched last among those whose origin passes the filter.
func (e *Engine) FindPlan(filter func(Origin) bool) (*Stored, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	seen := 0
	for origin, err := range ledger.Newest[Origin](view, plansJournal) {
		if err != nil {
			return nil, err
		}
		if seen++; seen > recentPlans {
			break
		}
		if filter(origin) {
			if stored, err := e.LoadPlan(origin.Name); !errors.Is(err, ErrNoPlan) {
				return stored, err
			}
		}
	}
	return nil, ErrNoPlan
}

// CurrentPlan returns the plan that a command means when it names none: the branch's own, else the latest.
func (e *Engine) CurrentPlan(ctx context.Context) (*Stored, error) {
	branch, err := e.Repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := e.FindPlan(func(origin Origin) bool { return origin.Branch == branch || planBranch(origin.Name) == branch })
	if name, isOwn := strings.CutPrefix(branch, planBranch("")); errors.Is(err, ErrNoPlan) && isOwn {
		stored, err = e.LoadPlan(name)
	}
	if errors.Is(err, ErrNoPlan) {
		stored, err = e.FindPlan(func(Origin) bool { return true })
	}
	if errors.Is(err, ErrNoPlan) {
		return nil, gitx.Usagef("there is %w yet; draft one with `git dex plan \"your request\"`, or give a plan's file", err)
	}
	return stored, err
}

// RecentPlans names at most limit plans, the latest first.
func (e *Engine) RecentPlans(limit int) ([]string, error) {
	names := []string{}
	_, err := e.FindPlan(func(origin Origin) bool {
		if len(names) < limit && !slices.Contains(names, origin.Name) {
			names = append(names, origin.Name)
		}
		return len(names) == limit
	})
	if errors.Is(err, ErrNoPlan) {
		err = nil
	}
	return names, err
}

// PlanNames lists every plan on the ledger.
func (e *Engine) PlanNames() ([]string, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	return view.List("plans")
}

// baseName makes a plan's name from a text.
func baseName(text string) string {
	name := plan.Slug(text)
	// A branch named dex/ledger would be mistaken for the ledger.
	if name == "" || name == "ledger" {
		return strings.TrimPrefix(name+"-plan", "-")
	}
	return name
}

// freeName makes a name from the text that no plan has.
func (e *Engine) freeName(text string) (string, error) {
	taken, err := e.PlanNames()
	return firstFreeName(text, func(name string) bool { return slices.Contains(taken, name) }), err
}

func firstFreeName(text string, isTaken func(name string) bool) string {
	base := baseName(text)
	name := base
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// newOrigin describes a plan that is made now.
func (e *Engine) newOrigin(ctx context.Context, name string) (origin Origin, err error) {
	origin.Name, origin.ID = name, ShortRunID(ledger.Stamp())
	if e.options.batch != nil {
		origin.Branch = planBranch(name)
	} else if origin.Branch, err = e.Repo.CurrentBranch(ctx); err != nil {
		return origin, err
	}
	head, err := e.head()
	if err != nil {
		return origin, err
	}
	origin.Floor, err = e.forkPoint(ctx, head)
	return origin, err
}

// forkPoint is where a commit's history leaves the default branch, or "".
func (e *Engine) forkPoint(ctx context.Context, commit string) (string, error) {
	trunk, err := e.Repo.Trunk(ctx)
	if err != nil || trunk.Ref == "" {
		return "", err
	}
	tip, err := e.Repo.Resolve(trunk.Ref)
	if err != nil {
		return "", err
	}
	return e.Repo.MergeBase(ctx, tip, commit)
}
