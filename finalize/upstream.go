package finalize

import (
	"context"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
)

// maxEchoes bounds the search for the commit that brought a change to the base.
const maxEchoes = 20

// mergedPrefix counts the first commits of a chain that the base has as a whole, as after a squash merge.
// One by one, they would conflict with their own result.
func (a *attempt) mergedPrefix(ctx context.Context, chain []gitx.Commit) (int, error) {
	own, shared, err := a.partPaths(ctx)
	if err != nil || !shared {
		return 0, err
	}
	for last, commit := range slices.Backward(chain) {
		hasOwnChange := slices.ContainsFunc(own, func(path string) bool { return a.blob(commit.Tree, path) != a.blob(a.fork, path) })
		if hasOwnChange || isEmpty(a.repo, commit) {
			continue
		}
		if commit.Parents = []string{a.fork}; isEmpty(a.repo, commit) {
			continue
		}
		merged, err := a.repo.Replay(ctx, commit, a.base.id)
		has := merged.Clean && a.hasTree(a.base.id, merged.Tree)
		if err == nil && !merged.Clean {
			has, err = a.baseOnceHad(ctx, commit, merged)
		}
		if has || err != nil {
			return last + 1, err
		}
	}
	return 0, nil
}

// partPaths lists the paths that only the branch changed, and says whether the base changed any of the others.
func (a *attempt) partPaths(ctx context.Context) (own []string, shared bool, err error) {
	changes, err := a.repo.Changes(ctx, a.fork, a.report.Old)
	for _, change := range changes {
		if path := change.New.Path; a.blob(a.base.id, path) == a.blob(a.fork, path) {
			own = append(own, path)
		}
	}
	return own, len(own) < len(changes), err
}

// baseOnceHad reports whether a commit conflicts only because the base took its change and then built on it.
func (a *attempt) baseOnceHad(ctx context.Context, commit gitx.Commit, conflict gitx.Merged) (bool, error) {
	if len(conflict.Conflicts) == 0 {
		return false, nil
	}
	echoes, err := a.repo.Touching(ctx, a.fork, a.base.id, conflict.Conflicts[0])
	slices.Reverse(echoes)
	for _, echo := range echoes[:min(len(echoes), maxEchoes)] {
		merged, err := a.repo.Replay(ctx, commit, echo)
		if err != nil {
			return false, err
		}
		if !merged.Clean || !a.hasTree(echo, merged.Tree) {
			continue
		}
		// A commit that goes back to what the base began with was not taken by it.
		before, err := a.repo.Replay(ctx, commit, a.fork)
		return !before.Clean || !a.hasTree(a.fork, before.Tree), err
	}
	return false, err
}

// marksGroup reports whether a commit is all that shows a plan's group as done, and so must stay, if only empty.
func (a *attempt) marksGroup(ctx context.Context, commit gitx.Commit) (bool, error) {
	keys := ralph.Trailers(commit.Message, ralph.KeyTrailer)
	if len(keys) == 0 {
		return recordsProgress(commit.Message), nil
	}
	for _, key := range keys {
		found, err := a.repo.Log(ctx, gitx.LogRequest{Tip: a.base.id, Not: []string{a.fork}, Containing: ralph.KeyTrailer + ": " + key, Limit: "1"})
		if len(found) == 0 {
			return true, err
		}
	}
	return false, nil
}

// blob is the id of a file in a commit or tree, or "".
func (a *attempt) blob(treeish, path string) string {
	object, _ := a.repo.Stat(treeish + ":" + path)
	return object.ID
}

func (a *attempt) hasTree(commit, tree string) bool {
	own, err := a.repo.TreeOf(commit)
	return err == nil && own == tree
}
