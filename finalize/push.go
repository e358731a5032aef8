package finalize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"git-dex/gitx"
)

// lease is a remote branch, and the commit there that the push may replace; "" if there was none.
type lease struct {
	to     gitx.RemoteBranch
	commit string
}

// takeLease comes before any work, and refuses a remote branch with commits that the local one never had.
// It asks the remote, since a fetch in the background moves the remote-tracking ref.
func (a *attempt) takeLease(ctx context.Context) (l lease, err error) {
	if l.to, _ = a.repo.PushTarget(a.Branch); slices.Contains(a.base.protected, l.to.Branch) {
		return l, gitx.Usagef("%s would be pushed to %s, which is never rewritten; run `git branch --unset-upstream`, or leave out --push", a.Branch, l.to)
	}
	if l.commit, err = a.repo.RemoteTip(ctx, l.to); err != nil {
		return l, fmt.Errorf("cannot reach %s; try again, or leave out --push: %w", l.to.Remote, err)
	} else if l.commit == "" {
		return l, nil
	}
	had, err := a.repo.EverHad(ctx, a.Branch, l.commit)
	if err == nil && !had {
		err = fmt.Errorf("%s has commits that %s never had, so nothing was done; %s", l.to, a.Branch, l.advice())
	}
	return l, err
}

func (l lease) advice() string {
	return "bring them in with `" + gitx.Quote("git", "pull", "--rebase", l.to.Remote, l.to.Branch) + "`, and finalize again"
}

func (a *attempt) push(ctx context.Context, l lease) error {
	if tip, err := a.repo.Resolve(gitx.BranchRef(a.Branch)); err != nil || tip != a.report.New {
		return fmt.Errorf("%s was changed meanwhile, so it was not pushed; run `git dex finalize --push` again", a.Branch)
	}
	a.engine.Emit.Notef("Pushing %s to %s", a.Branch, l.to)
	// The branch goes by name, so that the push gate finds its reviews.
	request := gitx.PushRequest{Remote: l.to.Remote, Commit: gitx.BranchRef(a.Branch), Ref: gitx.BranchRef(l.to.Branch), Lease: l.commit}
	switch err := a.repo.Push(ctx, request); {
	case errors.Is(err, gitx.ErrMoved):
		return fmt.Errorf("%s got new commits meanwhile, so nothing was pushed; %s", l.to, l.advice())
	case err != nil:
		return fmt.Errorf("%s is final, but was not pushed; `git dex finalize --push` tries again\n%w", a.Branch, err)
	}
	a.report.Pushed = l.to.String()
	if key := "branch." + a.Branch; a.repo.Config.Get(key+".merge") == "" {
		return errors.Join(a.repo.SetConfig(ctx, key+".remote", l.to.Remote), a.repo.SetConfig(ctx, key+".merge", request.Ref))
	}
	return nil
}
