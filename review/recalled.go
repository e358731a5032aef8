package review

import (
	"context"
	"errors"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
)

// Recalled reports whether every reviewer has read the request's content, and whether it has then passed. It makes no call.
func Recalled(ctx context.Context, e *ralph.Engine, request Request) (read, passed bool, err error) {
	r, err := newSession(e, request).open(ctx, request.Range)
	if _, isTooLarge := errors.AsType[gitx.UsageError](err); isTooLarge {
		return false, false, nil
	}
	if err != nil || !r.heardAll() {
		return false, false, err
	}
	report, err := r.report(nil)
	return true, len(report.Blocking()) == 0, err
}

// Starts returns the commits inside a range at which a review is likely to have started, newest first:
// those on which a plan was begun, and the bases of the branch's latest reviews.
func Starts(ctx context.Context, e *ralph.Engine, at Range) ([]string, error) {
	commits, err := e.Repo.Log(ctx, gitx.LogRequest{Tip: at.Head, Not: []string{at.Base}, Limit: "2000"})
	if err != nil {
		return nil, err
	}
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	earlier, err := relatives(ctx, e.Repo, view, at, commits, nil)
	isStart, plans := map[string]bool{}, map[string]bool{}
	for _, review := range earlier {
		isStart[review.Base] = true
	}
	for _, commit := range commits {
		if names := ralph.Trailers(commit.Message, ralph.PlanTrailer); len(names) > 0 && !plans[names[0]] && len(commit.Parents) > 0 {
			plans[names[0]], isStart[commit.Parents[0]] = true, true
		}
	}
	var starts []string
	for _, commit := range slices.Backward(commits) {
		if isStart[commit.ID] && commit.ID != at.Head {
			starts = append(starts, commit.ID)
		}
	}
	return starts, err
}
