package ralph

import (
	"context"
	"errors"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/place/box"
	"git-dex/ralph/workspace"
)

// Edit is one writing call.
type Edit struct {
	// Start is checked out; the result is measured against Base, which is Start or its parent.
	Start, Base string
	// Call calls the agent.
	Call func(w *workspace.Workspace) (agent.Answer, error)
	// Keep turns the result into the commit to pin, or refuses it.
	Keep func(ctx context.Context, draft Draft) (gitx.Commit, error)
}

var (
	// ErrNothingChanged means that an agent's result equals what it started from.
	ErrNothingChanged = errors.New("the agent changed nothing")
	errUnusable       = errors.New("the agent's work cannot be used")
)

// Edit has an agent work in a workspace, and pins the result before anything else happens to it.
func (l *Lander) Edit(ctx context.Context, job *Job, edit Edit) (gitx.Commit, error) {
	leave, err := l.engine.takeSeat(ctx)
	if err != nil {
		return gitx.Commit{}, err
	}
	defer leave()
	// Part of a person's history may be older than the rules. Whoever gave it verifies where it ends.
	concerned := []string{edit.Start}
	if job.Given != "" {
		concerned = nil
	}
	if err := l.engine.VerifyRules(ctx, concerned...); err != nil {
		return gitx.Commit{}, err
	}
	var work gitx.Commit
	attempts, repairs := job.Attempts, job.Repairs
	err = l.engine.pool.Retry(ctx, func() (err error) {
		// A call that went down with its box is not held against the agent.
		job.Attempts, job.Repairs = attempts, repairs
		work, err = l.editOnce(ctx, job, edit)
		return err
	})
	return work, err
}

func (l *Lander) editOnce(ctx context.Context, job *Job, edit Edit) (gitx.Commit, error) {
	w, err := l.builder(ctx, edit.Start)
	if err != nil {
		return gitx.Commit{}, err
	}
	defer w.Release()
	if err := w.Begin(workspace.Unfinished{Start: edit.Start, Ref: job.Shelf.Unfinished()}); err != nil {
		return gitx.Commit{}, err
	}
	answer, err := edit.Call(w)
	job.Usage = job.Usage.Plus(answer.Usage)
	var work gitx.Commit
	if err == nil {
		// The call is paid for, so not even Ctrl-C stops this.
		work, err = l.pin(context.WithoutCancel(ctx), job, w, edit, answer)
	}
	if err == nil {
		return work, w.End()
	}
	if ctx.Err() == nil { // Otherwise the next run saves it, or giving up its box does.
		if saveErr := w.Save(ctx); saveErr != nil && !errors.Is(saveErr, box.ErrLost) {
			l.engine.Emit.Warnf("Unfinished work stays in %s until the next run: %v", w.Dir(), saveErr)
		}
	}
	return work, err
}

// builder returns a workspace that is set up, if it can be.
func (l *Lander) builder(ctx context.Context, commit string) (*workspace.Workspace, error) {
	w, err := l.engine.pool.Acquire(ctx, workspace.Checkout{Commit: commit, Branch: l.branch, Builds: true})
	if err != nil {
		return nil, err
	}
	err = w.SetUp(ctx)
	if _, failed := errors.AsType[*workspace.SetupError](err); failed {
		// Either the starting commit fails too, which stops the run, or mending this is the agent's job.
		err = l.baseline.wait(ctx)
	}
	if err != nil {
		w.Release()
		return nil, err
	}
	return w, nil
}

func (l *Lander) pin(ctx context.Context, job *Job, w *workspace.Workspace, edit Edit, answer agent.Answer) (gitx.Commit, error) {
	summary := agent.ReadSummary(answer.Text)
	if summary.Blocked != "" {
		return gitx.Commit{}, &BlockedError{oneLine(summary.Blocked, 1000)}
	}
	draft, err := l.collect(ctx, job, w, edit.Start, edit.Base)
	if err != nil {
		return gitx.Commit{}, err
	}
	draft.Answer, draft.Summary = answer, summary
	work, err := edit.Keep(ctx, draft)
	if err == nil {
		err = l.leftoverConflict(draft)
	}
	if err != nil {
		return work, err
	}
	return work, l.engine.Repo.SetRef(ctx, job.Shelf.Finished(), work.ID)
}
