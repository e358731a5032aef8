package review

import (
	"cmp"
	"context"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
)

// Range is what to review.
type Range struct {
	// Branch is empty for a commit that was named some other way.
	Branch string
	// Base is a commit, or the empty tree if the range starts at the root commit.
	Base, Head string
	// BaseName says how the base was chosen.
	BaseName string
}

// BaseRef returns the ref that branches are measured against: dex.baseRef, else the default branch. It may be "".
func BaseRef(ctx context.Context, e *ralph.Engine) (string, error) {
	if e.Settings.BaseRef != "" {
		if _, err := e.Repo.Resolve(e.Settings.BaseRef); err != nil && !namesRoot(e, e.Settings.BaseRef) {
			return "", gitx.Usagef("the base %q is not a commit here; fetch it, or name another with --base-ref", e.Settings.BaseRef)
		}
		return e.Settings.BaseRef, nil
	}
	trunk, err := e.Repo.Trunk(ctx)
	return trunk.Ref, err
}

// RangeOf returns the changes of a branch or commit since it left the base. "" is the current branch.
func RangeOf(ctx context.Context, e *ralph.Engine, revision string) (r Range, err error) {
	if revision == "" || revision == "HEAD" {
		if r.Head, err = e.Repo.Head(); err != nil {
			return r, err
		}
		if r.Branch, err = e.Repo.CurrentBranch(ctx); err != nil {
			return r, err
		}
	} else if _, err := e.Repo.Resolve(revision); err != nil {
		if from, to, isRange := strings.Cut(revision, ".."); isRange {
			return r, gitx.Usagef("%q is a range; name its end and its base instead, as in `%s --base-ref %s`", revision, cmp.Or(strings.TrimPrefix(to, "."), "HEAD"), cmp.Or(from, "HEAD"))
		}
		return r, gitx.Usagef("%q is not a branch or commit here; `git branch --all` lists the branches", revision)
	} else if r.Head, err = e.Repo.Resolve(gitx.BranchRef(gitx.ShortRef(revision))); err == nil && e.Repo.CheckBranchName(ctx, gitx.ShortRef(revision)) == nil {
		r.Branch = gitx.ShortRef(revision)
	} else {
		r.Head, _ = e.Repo.Resolve(revision)
	}
	baseRef, err := BaseRef(ctx, e)
	if err != nil {
		return r, err
	}
	if baseRef == "" {
		return r, gitx.Usagef("no default branch was found to review against; name the base with --base-ref, or `git config dex.baseRef BRANCH`")
	}
	return r, r.StartAt(ctx, e, baseRef)
}

// StartAt sets the base to where the head leaves a ref's history.
func (r *Range) StartAt(ctx context.Context, e *ralph.Engine, ref string) error {
	if namesRoot(e, ref) {
		r.StartAtRoot(e)
		return nil
	}
	tip, err := e.Repo.Resolve(ref)
	if err != nil {
		return err
	}
	base, err := e.Repo.MergeBase(ctx, tip, r.Head)
	if err == nil && base == "" && e.Repo.IsShallow() {
		return gitx.Usagef("this shallow clone lacks the commit where %s leaves %s; run `git fetch --unshallow`", cmp.Or(r.Branch, gitx.ShortID(r.Head)), gitx.ShortRef(ref))
	}
	if r.Base, r.BaseName = base, gitx.ShortRef(ref); base == "" {
		r.StartAtRoot(e)
	}
	return err
}

// StartAtRoot makes the range hold the whole history.
func (r *Range) StartAtRoot(e *ralph.Engine) {
	r.Base, r.BaseName = e.Repo.EmptyTree(), "an empty tree"
}

// namesRoot reports whether a base is the empty tree, as it is printed for a range that starts at the root commit.
func namesRoot(e *ralph.Engine, base string) bool {
	return base == e.Repo.EmptyTree() || base == gitx.ShortID(e.Repo.EmptyTree())
}
