package finalize

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

// base is the commit that the branch goes onto.
type base struct {
	name, id string
	// protected names the branches that are never rewritten: the default one, and the base.
	protected []string
}

// findBase fetches the base's upstream, and prefers it unless the local branch holds all of it.
func findBase(ctx context.Context, e *ralph.Engine, branch string) (b base, err error) {
	trunk, err := e.Repo.Trunk(ctx)
	if err != nil {
		return b, err
	}
	if branch == trunk.Branch {
		return b, gitx.Usagef("%s is the default branch, which is never rewritten; switch to a feature branch with `git switch NAME`", branch)
	}
	named := cmp.Or(e.Settings.BaseRef, trunk.Branch)
	if named == "" {
		return b, gitx.Usagef("no default branch was found to rebase onto; name the base with --base-ref, or `git config dex.baseRef BRANCH`")
	}
	local, upstream, err := copiesOf(ctx, e.Repo, named)
	if err != nil {
		return b, err
	}
	if local == gitx.BranchRef(branch) {
		return b, gitx.Usagef("%s is its own base; switch to a feature branch, or name another base with --base-ref", branch)
	}
	if e.Settings.BaseRef == "" && trunk.Ref != local {
		upstream = trunk.Ref
	}
	b.protected = []string{trunk.Branch, gitx.ShortRef(local)}
	if remote, isTracked := e.Repo.Tracked(upstream); isTracked {
		b.protected = append(b.protected, remote.Branch)
		limited, cancel := context.WithTimeout(ctx, e.Settings.Timeout)
		defer cancel()
		request := gitx.FetchRequest{Remote: remote.Remote, Ref: gitx.BranchRef(remote.Branch), Into: upstream}
		if _, err := e.Repo.Fetch(limited, request); ctx.Err() != nil {
			return b, context.Cause(ctx)
		} else if errors.Is(err, gitx.ErrNotFound) {
			e.Emit.Warnf("%s has no branch %s, so the local copy is used", remote.Remote, remote.Branch)
		} else if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			e.Emit.Warnf("Could not fetch %s, so the local copy is used (%s)", remote, reason)
		}
	}
	chosen, err := fresher(ctx, e, local, upstream)
	if err != nil {
		return b, err
	}
	b.name = gitx.ShortRef(cmp.Or(chosen, named))
	if b.id, err = e.Repo.Resolve(cmp.Or(chosen, named)); err != nil {
		return b, gitx.Usagef("the base %q is not a commit here; fetch it, or name another with --base-ref", named)
	}
	return b, nil
}

// copiesOf returns the local branch and the remote-tracking ref that a name stands for. Either may be "".
func copiesOf(ctx context.Context, repo *gitx.Repo, name string) (local, upstream string, err error) {
	candidates := []string{name, gitx.BranchRef(name), "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD", "refs/remotes/origin/" + name}
	refs, err := repo.Refs(ctx, candidates[1:]...)
	if strings.HasPrefix(name, "refs/") {
		refs, err = repo.Refs(ctx, name)
	} else if name == "HEAD" {
		return "", "", err
	}
	for _, candidate := range candidates {
		at := slices.IndexFunc(refs, func(ref gitx.Ref) bool { return ref.Name == candidate })
		switch {
		case at < 0:
		case strings.HasPrefix(candidate, "refs/remotes/"):
			return "", cmp.Or(refs[at].Target, candidate), err
		case strings.HasPrefix(refs[at].Upstream, "refs/remotes/"):
			return candidate, refs[at].Upstream, err
		default:
			return candidate, "", err
		}
	}
	return "", "", err
}

func fresher(ctx context.Context, e *ralph.Engine, local, upstream string) (string, error) {
	id := func(ref string) (id string) {
		if ref != "" {
			id, _ = e.Repo.Resolve(ref)
		}
		return id
	}
	ours, theirs := id(local), id(upstream)
	if theirs == "" {
		return local, nil
	} else if ours == "" {
		return upstream, nil
	}
	common, err := e.Repo.MergeBase(ctx, ours, theirs)
	if common == theirs && common != ours {
		return local, err
	}
	if err == nil && common != ours {
		e.Emit.Warnf("%s and %s have diverged; the base is %[2]s", gitx.ShortRef(local), gitx.ShortRef(upstream))
	}
	return upstream, err
}

func (a *attempt) forkPoint(ctx context.Context, tip string) (string, error) {
	at := review.Range{Branch: a.Branch, Head: tip}
	if err := at.StartAt(ctx, a.engine, a.base.id); err != nil {
		return "", err
	}
	if at.Base == a.repo.EmptyTree() {
		return "", gitx.Usagef("%s and %s share no history; name another base with --base-ref", a.Branch, a.base.name)
	}
	return at.Base, nil
}
