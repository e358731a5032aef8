package job

import (
	"cmp"
	"context"

	"git-dex/finalize"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// Finalize squashes, rebases and rechecks a branch.
func Finalize(ctx context.Context, e *ralph.Engine, request finalize.Request) (Summary, error) {
	var s Summary
	if err := Conclude(e, &s, s.finalize(ctx, e, request)); err != nil {
		return s, err
	}
	s.Next = s.afterFinalize(ctx, e)
	return s, nil
}

func (s *Summary) finalize(ctx context.Context, e *ralph.Engine, request finalize.Request) (err error) {
	if s.Finalized, err = finalize.Finalize(ctx, e, request); s.Finalized == nil {
		return err
	}
	if s.Tolerated = s.Finalized.Tolerated; s.Finalized.Review != nil {
		s.Review = s.Finalized.Review
	}
	if report := s.Finalized; report.New != "" && !report.DryRun {
		err = cmp.Or(err, e.NoteFinalized(report.Branch, report.New))
	}
	return err
}

// afterFinalize is the command to type next, if the problems have not named one.
func (s *Summary) afterFinalize(ctx context.Context, e *ralph.Engine) string {
	report := s.Finalized
	if report == nil || report.DryRun {
		return ""
	}
	if report.Review != nil && len(report.Review.Blocking()) > 0 {
		return "git dex findings dismiss " + report.Review.Blocking()[0].ID + " -m REASON"
	}
	if _, hasRemote := e.Repo.PushTarget(report.Branch); !hasRemote || s.Result != event.Complete || report.Pushed != "" || len(report.After) == 0 {
		return ""
	}
	words := []string{"git", "dex", "finalize"}
	if checkedOut, _ := e.Repo.CurrentBranch(ctx); checkedOut != report.Branch {
		words = append(words, report.Branch)
	}
	words = append(words, "--push")
	if len(report.Tolerated) > 0 {
		words = append(words, "--allow-failing")
	}
	return gitx.Quote(words...)
}
