package finalize

import (
	"context"
	"slices"

	"git-dex/gitx"
)

// bridge gets past a conflict of the chain's first commit that later commits take back, as when they revert the
// lines or arrive at the base's own. It adds the shortest run that applies as a whole, and returns its length, or 0.
func (a *attempt) bridge(ctx context.Context, done, chain []gitx.Commit, conflict gitx.Merged) (_ []gitx.Commit, count int, err error) {
	onto, err := a.repo.ReadCommit(tipOf(done, a.base.id))
	if err != nil {
		return nil, 0, err
	}
	count, tree, err := a.shortestCleanRun(ctx, onto.ID, chain, conflict)
	if count == 0 || err != nil {
		return done, 0, err
	}
	// The run is flattened as if it ended in a merge of the base, which git has just made.
	first, last := chain[0], chain[count-1]
	merge := gitx.Commit{Tree: tree, Author: last.Author, Message: last.Subject()}
	links, err := squasher{a.repo, onto}.flattenStretch(ctx, nil, append(chain[:count:count], merge), nil)
	for i := 0; err == nil && i < len(links); i++ {
		done, err = a.add(ctx, done, links[i].Commit, links[i].Tree)
	}
	a.bridged = true
	a.engine.Emit.Notef("%s %s conflicts with %s, but %s %s settles that", gitx.ShortID(first.ID), first.Subject(), a.base.name, gitx.ShortID(last.ID), last.Subject())
	return done, count, err
}

// shortestCleanRun tries the runs that end in a change to a file in conflict, and the whole chain.
func (a *attempt) shortestCleanRun(ctx context.Context, onto string, chain []gitx.Commit, conflict gitx.Merged) (count int, tree string, err error) {
	for i := 1; i < len(chain); i++ {
		run := chain[i]
		changesIt := func(path string) bool { return a.blob(run.Tree, path) != a.blob(chain[i-1].Tree, path) }
		if i < len(chain)-1 && !slices.ContainsFunc(conflict.Conflicts, changesIt) {
			continue
		}
		run.Parents = chain[0].Parents
		if merged, err := a.repo.Replay(ctx, run, onto); err != nil || merged.Clean {
			return i + 1, merged.Tree, err
		}
	}
	return 0, "", nil
}
