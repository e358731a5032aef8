package ralph

import (
	"context"
	"errors"

	"git-dex/gitx"
)

// Admit applies the rules that come before the checks. The commit hooks may rewrite the work or return a *Rejection.
func (l *Lander) Admit(ctx context.Context, job *Job, work *gitx.Commit) error {
	if err := l.engine.VerifyRules(ctx); err != nil {
		return err
	}
	if err := l.guard(ctx, job, *work); err != nil || !l.engine.pool.Template.HasCommitHooks() {
		return err
	}
	if err := l.engine.pool.Retry(ctx, func() error { return l.applyHooks(ctx, job, work) }); err != nil {
		return err
	}
	return l.guard(ctx, job, *work)
}

// applyHooks runs the repository's hooks on the whole commit, which the agent may have made with --no-verify or not at all.
func (l *Lander) applyHooks(ctx context.Context, job *Job, work *gitx.Commit) error {
	leave, err := l.engine.takeSeat(ctx)
	if err != nil {
		return err
	}
	defer leave()
	w, err := l.builder(ctx, work.ID)
	if err != nil {
		return err
	}
	defer w.Release()
	limited, cancel := context.WithTimeoutCause(ctx, l.engine.Settings.MaxTime, errors.New("a commit hook ran for longer than dex.maxTime"))
	defer cancel()
	message, err := w.Git().RunCommitHooks(limited, work.Message)
	if refusal, refused := errors.AsType[*gitx.HookError](err); refused {
		l.engine.Emit.Warnf("%s: %v: %s", oneLine(job.Title, 60), refusal, oneLine(refusal.Output, 200))
		return &Rejection{Reason: refusal.Error(), Output: refusal.Output, AboutMessage: refusal.Hook == "commit-msg"}
	} else if err != nil {
		return err
	}
	draft, err := l.collect(ctx, job, w, work.Parents[0], work.Parents[0])
	if err != nil {
		return err
	}
	*work, err = l.engine.Repo.MakeCommit(ctx, gitx.CommitRequest{
		Tree: draft.Tree, Parents: work.Parents, Message: WithTrailers(message, OwnTrailers(work.Message)...), Author: work.Author,
	})
	return err
}
