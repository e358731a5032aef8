package job

import (
	"cmp"
	"context"
	"slices"

	"git-dex/finalize"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Description is what is on record about a branch, for its pull request.
type Description struct {
	Plans []DescribedPlan
	// Subjects are those of the commits, oldest first.
	Subjects []string
	// Checks ran on the tip's tree; Unchecked lists those that gate it and have no result there.
	Checks    []event.Check
	Unchecked []string
	// Reviewers is empty unless all of them have read this very content.
	Reviewers []string
	Findings  []review.Finding
	Agents    []string
}

// DescribedPlan is a plan that has commits on the branch.
type DescribedPlan struct {
	Context string
	ralph.PlanStatus
}

// Describe gathers the description of a branch as finalize left it. It runs no check and calls no agent.
func Describe(ctx context.Context, e *ralph.Engine, report finalize.Report) (d Description, err error) {
	at := review.Range{Branch: report.Branch, Head: cmp.Or(report.New, report.Old)}
	if err := at.StartAt(ctx, e, report.Base); err != nil {
		return d, err
	}
	commits, err := e.Repo.Log(ctx, gitx.LogRequest{Tip: at.Head, Not: []string{at.Base}})
	if err != nil || len(commits) == 0 {
		return d, err
	}
	historian, err := e.NewHistorian(ctx)
	if err != nil {
		return d, err
	}
	var names, planChecks []string
	for _, commit := range commits {
		d.Subjects = append(d.Subjects, commit.Subject())
		d.Agents = append(d.Agents, ralph.Trailers(commit.Message, ralph.AgentTrailer)...)
		for _, name := range ralph.Trailers(commit.Message, ralph.PlanTrailer) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	d.Agents = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(d.Agents))), func(agent string) bool { return agent == "none" })
	for _, name := range names {
		stored, err := historian.Plan(name)
		if err != nil {
			return d, err
		} else if stored == nil {
			continue
		}
		status, err := e.Status(ctx, stored, at.Branch)
		if err != nil {
			return d, err
		}
		d.Plans, planChecks = append(d.Plans, DescribedPlan{stored.Context, status}), append(planChecks, stored.Checks...)
	}
	gating, err := e.SharedChecks(at.Head, planChecks)
	if err != nil {
		return d, err
	}
	last := commits[len(commits)-1]
	tip, err := historian.Trace(last, gating...)
	if err != nil {
		return d, err
	}
	hasResult := func(command string) bool {
		return slices.ContainsFunc(d.Checks, func(c event.Check) bool { return c.Command == command })
	}
	// Only finalize's own results tell of a failure that was tolerated.
	var results []event.Check
	for _, result := range report.Checks {
		results = append(results, result.Check)
	}
	for _, command := range report.Tolerated {
		results = append(results, event.Check{Command: command, Tree: last.Tree})
	}
	for _, result := range append(results, tip.Checks...) {
		if result.Tree == last.Tree && !hasResult(result.Command) {
			d.Checks = append(d.Checks, result)
		}
	}
	d.Unchecked = slices.DeleteFunc(gating, hasResult)
	return d, d.addReview(ctx, e, at)
}

func (d *Description) addReview(ctx context.Context, e *ralph.Engine, at review.Range) error {
	stored, err := lastReview(ctx, e, at)
	if err != nil || stored.Head == "" {
		return err
	}
	reviewers, err := review.Reviewers(e, nil)
	if err != nil {
		return err
	}
	read, _, err := review.Recalled(ctx, e, review.Request{Range: at, Reviewers: reviewers})
	// What was closed on other content says nothing of this; what was left open still stands.
	d.Findings = slices.DeleteFunc(stored.Findings, func(f review.Finding) bool { return !read && f.Status != review.Open })
	for _, reviewer := range reviewers {
		if read {
			d.Reviewers = append(d.Reviewers, reviewer.Name)
		}
	}
	return err
}
