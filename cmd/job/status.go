package job

import (
	"context"
	"errors"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Status is where things stand in a checkout.
type Status struct {
	Branch string `json:"branch"`
	// Plan is the current plan, and Others names the latest other plans.
	Plan   *ralph.PlanStatus `json:"plan"`
	Others []string          `json:"otherPlans"`
	// Loop is one that stopped on this branch.
	Loop *ralph.UnfinishedLoop `json:"loop,omitempty"`
	// Review is the last review of the branch.
	Review *review.Stored `json:"review"`
	// Finalized says that the branch is as finalize left it.
	Finalized bool        `json:"finalized"`
	Running   []event.Run `json:"running"`
	Next      string      `json:"next,omitempty"`

	// handle is what to type for Plan.
	handle string
}

// ReadStatus calls no agent and changes nothing.
func ReadStatus(ctx context.Context, e *ralph.Engine) (s Status, err error) {
	if _, err := e.Repo.Head(); err != nil {
		return s, err
	}
	if s.Branch, err = e.Repo.CurrentBranch(ctx); err != nil {
		return s, err
	}
	s.Running = e.LiveRuns()
	if !slices.ContainsFunc(s.Running, func(run event.Run) bool { return run.Branch == s.Branch }) {
		s.Loop = e.UnfinishedLoop(s.Branch)
	}
	if s.Others, err = e.RecentPlans(6); err != nil {
		return s, err
	}
	if stored, err := e.CurrentPlan(ctx); err == nil {
		plan, err := e.Status(ctx, stored, "")
		if err != nil {
			return s, err
		}
		s.handle = stored.Handle()
		s.Plan, s.Others = &plan, slices.DeleteFunc(s.Others, func(name string) bool { return name == plan.Name })
	} else if !errors.Is(err, ralph.ErrNoPlan) {
		return s, err
	}
	// A branch with no base, or too large to review, has no review to show.
	at, err := review.RangeOf(ctx, e, "")
	if err == nil {
		var stored review.Stored
		if stored, err = review.Last(ctx, e, at); err == nil {
			s.Review = &stored
		}
	}
	if _, isUsage := errors.AsType[gitx.UsageError](err); err != nil && !isUsage && !errors.Is(err, review.ErrNotReviewed) {
		return s, err
	}
	s.Finalized = e.IsFinalized(s.Branch, at.Head)
	if s.Next = s.next(at, review.Severity(e.Settings.FailOn)); s.Next == "" && len(s.Running) == 0 {
		s.Next, err = s.lastStep(ctx, e, at.Head)
		return s, err
	}
	return s, nil
}

// lastStep is what is left to do with a branch whose review is clean.
func (s Status) lastStep(ctx context.Context, e *ralph.Engine, head string) (string, error) {
	trunk, err := e.Repo.Trunk(ctx)
	if err != nil || s.Branch == "" {
		return "", err
	}
	to, hasRemote := e.Repo.PushTarget(s.Branch)
	pushed, _ := e.Repo.Resolve("refs/remotes/" + to.String())
	switch onTrunk := s.Branch == trunk.Branch; {
	case !onTrunk && !s.Finalized:
		return "git dex finalize", nil
	case !hasRemote || pushed == head:
		return "", nil
	case onTrunk:
		return "git push", nil
	}
	return "git dex finalize --push", nil
}

// next is empty while a run is live, and once nothing is left to build or review.
func (s Status) next(at review.Range, bar review.Severity) string {
	switch {
	case len(s.Running) > 0:
		return ""
	case s.Loop != nil:
		return loopCommand(s.Loop.Left, s.Loop.Request)
	case s.Plan != nil && s.Plan.Count(event.Done) < len(s.Plan.Groups):
		return "git dex run " + s.handle
	case at.Base == "" || at.Base == at.Head:
		return `git dex "your request"`
	case s.Review == nil || s.Review.Stale || len(s.Review.Missing) > 0:
		return "git dex review"
	case slices.ContainsFunc(s.Review.Findings, func(f review.Finding) bool { return f.Blocks(bar) }):
		return "git dex findings"
	}
	return ""
}
