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
	// Review is the last review of the branch.
	Review  *review.Stored `json:"review"`
	Running []event.Run    `json:"running"`
	Next    string         `json:"next,omitempty"`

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
	s.Next = s.next(at, review.Severity(e.Settings.FailOn))
	return s, nil
}

func (s Status) next(at review.Range, bar review.Severity) string {
	switch {
	case len(s.Running) > 0:
		return ""
	case s.Plan != nil && s.Plan.Count(event.Done) < len(s.Plan.Groups):
		return "git dex run " + s.handle
	case at.Base == "" || at.Base == at.Head:
		return `git dex "your request"`
	case s.Review == nil || s.Review.Stale || len(s.Review.Missing) > 0:
		return "git dex review"
	case slices.ContainsFunc(s.Review.Findings, func(f review.Finding) bool { return f.Blocks(bar) }):
		return "git dex findings"
	}
	return "git dex finalize"
}
