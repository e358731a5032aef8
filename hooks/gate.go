package hooks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

// gate works out what one push needs reviewed.
type gate struct {
	engine    *ralph.Engine
	reviewers []review.Reviewer
	remote    string
	// baseRef is what `git dex review` measures against. It may be "".
	baseRef string
}

// Ranges returns what must pass a review before the push may go. Each ends at a pushed commit.
func Ranges(ctx context.Context, e *ralph.Engine, push Push, reviewers []review.Reviewer) ([]review.Range, error) {
	updates, err := commitsOf(e.Repo, push)
	if err != nil || len(updates) == 0 {
		return nil, err
	}
	g := gate{engine: e, reviewers: reviewers, remote: push.Remote}
	if g.baseRef, err = review.BaseRef(ctx, e); err != nil {
		return nil, err
	}
	// dex.baseRef is as the user typed it.
	if _, err := e.Repo.Resolve("refs/remotes/" + g.baseRef); err == nil {
		g.baseRef = "refs/remotes/" + g.baseRef
	}
	var ranges []review.Range
	for _, update := range updates {
		outgoing, err := e.Repo.Outgoing(ctx, update.LocalID, g.remote, g.settledFor(update, updates))
		if err != nil {
			return nil, err
		}
		// A tag of published history may be older than the rules. A branch may not take such a commit.
		if len(outgoing.Commits) > 0 || !update.isTag() {
			if err := e.VerifyRules(ctx, update.LocalID); err != nil {
				return nil, err
			}
		}
		if len(outgoing.Commits) == 0 {
			continue
		}
		at, err := g.rangeOf(ctx, update, outgoing)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(ranges, func(other review.Range) bool { return other.Base == at.Base && other.Head == at.Head }) {
			ranges = append(ranges, at)
		}
	}
	return ranges, nil
}

// commitsOf keeps the updates that send code, each with the commit that it sends in place of a tag object.
func commitsOf(repo *gitx.Repo, push Push) (updates []Update, err error) {
	for _, update := range push.Updates {
		if !update.carriesCode() {
			continue
		}
		if _, err := repo.Stat(update.LocalID); err != nil {
			return nil, gitx.Usagef("the pushed object %s cannot be read (%w); check the repository with `git fsck`", update.LocalID, err)
		}
		if update.LocalID, err = repo.Resolve(update.LocalID); errors.Is(err, gitx.ErrNotFound) {
			continue // a tag of a blob or a tree
		} else if err != nil {
			return nil, err
		}
		updates = append(updates, update)
	}
	return updates, nil
}

// settledFor lists the revisions whose history an update need not answer for: those that are
// published, and those that another update of the same push answers for.
func (g gate) settledFor(update Update, all []Update) (settled []string) {
	// A fork's copy of the default branch may lag behind the one that the branch was built on.
	if strings.HasPrefix(g.baseRef, "refs/remotes/") {
		settled = append(settled, g.baseRef)
	}
	isTrunk := func(u Update) bool {
		branch, isBranch := strings.CutPrefix(u.RemoteRef, "refs/heads/")
		return isBranch && slices.Contains([]string{branch, g.remote + "/" + branch}, gitx.ShortRef(g.baseRef))
	}
	for _, other := range all {
		if other.RemoteID != "" {
			settled = append(settled, other.RemoteID)
		}
		if update.isTag() && !other.isTag() || isTrunk(other) && !isTrunk(update) {
			settled = append(settled, other.LocalID)
		}
	}
	return settled
}

// branchOf returns "" if the update was not given as a branch.
func (g gate) branchOf(ctx context.Context, update Update) (string, error) {
	if update.LocalRef == "HEAD" || update.LocalRef == "@" {
		return g.engine.Repo.CurrentBranch(ctx)
	}
	if branch, isBranch := strings.CutPrefix(update.LocalRef, "refs/heads/"); isBranch && !strings.ContainsAny(branch, "~^{") {
		return branch, nil
	}
	return "", nil
}
