package finalize

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/review"
)

// rewrite returns the branch's commits, squashed and on the base.
func (a *attempt) rewrite(ctx context.Context) ([]gitx.Commit, error) {
	if len(a.original) == 0 {
		return nil, nil
	}
	start, tip := a.fork, a.report.Old
	var commits []gitx.Commit
	if a.fork != a.base.id {
		// What the base has goes first, or later commits would be folded into it.
		chain, err := squash(ctx, a.repo, start, tip, SquashNone, "")
		if err != nil {
			return nil, err
		}
		count, err := a.mergedPrefix(ctx, chain)
		if err != nil {
			return nil, err
		}
		for _, commit := range chain[:count] {
			if commits, err = a.drop(ctx, commits, commit); err != nil {
				return nil, err
			}
			start, tip = commit.ID, tipOf(chain, tip)
		}
	}
	commits, err := a.squashOnto(ctx, commits, start, tip)
	if err != nil || a.report.Conflict != nil || len(a.report.Upstream) == 0 && !a.agentWrote && !a.bridged {
		return commits, err
	}
	// With other neighbours more may fold, and a second finalize must find nothing left to do.
	return a.squashOnto(ctx, nil, a.base.id, tipOf(commits, a.base.id))
}

// squashOnto squashes the commits from start to tip, and adds them to the new history.
func (a *attempt) squashOnto(ctx context.Context, done []gitx.Commit, start, tip string) ([]gitx.Commit, error) {
	if start == tip {
		return done, nil
	}
	chain, err := squash(ctx, a.repo, start, tip, a.Squash, a.planTitle())
	for err == nil && len(chain) > 0 {
		done, chain, err = a.pick(ctx, done, chain)
	}
	return done, err
}

// planTitle is the title of the plan that built the branch, if that is one plan and the ledger has it.
func (a *attempt) planTitle() string {
	var names []string
	for _, commit := range a.original {
		names = append(names, ralph.Trailers(commit.Message, ralph.PlanTrailer)...)
	}
	if names = slices.Compact(names); len(names) == 1 {
		if stored, err := a.engine.LoadPlan(names[0]); err == nil {
			return stored.Title
		}
	}
	return ""
}

// pick adds the first commit of a chain to the new history, with any that must go with it, and returns the rest.
func (a *attempt) pick(ctx context.Context, done, chain []gitx.Commit) (_, rest []gitx.Commit, err error) {
	if a.report.Conflict != nil {
		return append(done, chain...), nil, nil
	}
	commit, onto := chain[0], tipOf(done, a.base.id)
	merged, err := a.repo.Replay(ctx, commit, onto)
	isUpstream := merged.Clean && a.hasTree(onto, merged.Tree) && !isEmpty(a.repo, commit)
	if err == nil && !merged.Clean {
		isUpstream, err = a.baseOnceHad(ctx, commit, merged)
	}
	switch {
	case err != nil:
	case isUpstream:
		done, err = a.drop(ctx, done, commit)
	case merged.Clean:
		done, err = a.add(ctx, done, commit, merged.Tree)
	default:
		var count int
		if done, count, err = a.bridge(ctx, done, chain, merged); count > 0 || err != nil {
			return done, chain[count:], err
		}
		done, err = a.addResolved(ctx, done, commit, merged)
	}
	return done, chain[1:], err
}

// addResolved adds a commit that conflicts. Only that needs a workspace.
func (a *attempt) addResolved(ctx context.Context, done []gitx.Commit, commit gitx.Commit, merged gitx.Merged) ([]gitx.Commit, error) {
	resolved, found, err := a.resolve(ctx, commit, tipOf(done, a.base.id), merged)
	if err != nil {
		return nil, fmt.Errorf("%s %q conflicts with %s in %s: %w\nTry again, or settle it yourself with `%s`", gitx.ShortID(commit.ID), commit.Subject(),
			a.base.name, strings.Join(merged.Conflicts[:min(len(merged.Conflicts), 10)], ", "), err, gitx.Quote("git", "rebase", a.base.name, a.Branch))
	}
	if !found {
		a.report.Conflict = &Conflict{listed([]gitx.Commit{commit})[0], merged.Conflicts}
		return append(done, commit), nil
	}
	if a.agentWrote = true; isEmpty(a.repo, resolved) {
		commit.Message = resolved.Message // It holds the resolver's reason, for the review.
	}
	commit.ID = ""
	return a.add(ctx, done, commit, resolved.Tree)
}

// add puts a commit, with the given tree, at the end of the new history. It keeps its id if it can.
func (a *attempt) add(ctx context.Context, done []gitx.Commit, commit gitx.Commit, tree string) (_ []gitx.Commit, err error) {
	onto := tipOf(done, a.base.id)
	if !a.presentable[commit.ID] || commit.Tree != tree || !slices.Equal(commit.Parents, []string{onto}) {
		commit, err = a.repo.MakeCommit(ctx, gitx.CommitRequest{
			Tree: tree, Parents: []string{onto}, Message: commit.Message, Author: commit.Author, Public: !a.DryRun,
		})
		if err != nil {
			return nil, err
		}
	}
	a.presentable[commit.ID], a.reached = true, commit.ID
	return append(done, commit), nil
}

// drop leaves out a commit whose change the base has.
func (a *attempt) drop(ctx context.Context, done []gitx.Commit, commit gitx.Commit) ([]gitx.Commit, error) {
	a.report.Upstream = append(a.report.Upstream, listed([]gitx.Commit{commit})...)
	if stays, err := a.marksGroup(ctx, commit); !stays || err != nil {
		return done, err
	}
	tree, err := a.repo.TreeOf(tipOf(done, a.base.id))
	if err != nil {
		return nil, err
	}
	return a.add(ctx, done, commit, tree)
}

// resolve returns the commit on top of onto, from an earlier try or else from an agent. A dry run calls none.
func (a *attempt) resolve(ctx context.Context, commit gitx.Commit, onto string, conflict gitx.Merged) (work gitx.Commit, found bool, err error) {
	changes, err := a.repo.Changes(ctx, commit.Parents[0], commit.Tree)
	if err != nil {
		return work, false, err
	}
	// The same change against the same files is the same conflict, even if the base has moved on.
	key := []string{fmt.Sprint(changes)}
	for _, path := range conflict.Conflicts {
		key = append(key, path, a.blob(onto, path))
	}
	job := &ralph.Job{
		Title: commit.Subject(), Shelf: a.shelf(ledger.Digest(key...)), Given: conflict.Tree,
		Brief: fmt.Sprintf("It is a commit of the branch %s, which is being rebased onto %s.", a.Branch, a.base.name),
	}
	if work, found, err = a.unshelve(ctx, job.Shelf, onto); err != nil || a.DryRun {
		return work, found, err
	}
	for _, path := range conflict.Conflicts {
		if len(a.engine.Protected(gitx.Version{Path: path})) > 0 {
			return work, false, fmt.Errorf("dex.protect keeps %s for people, so no agent may resolve it", path)
		}
	}
	if found {
		work, err = a.lander.MendTrespass(ctx, job, work)
		return work, err == nil, err
	}
	if err := a.needAgents(agent.Resolve); err != nil {
		return work, false, err
	}
	a.reached = onto
	if err := a.keep(ctx); err != nil {
		return work, false, err
	}
	a.engine.Emit.Notef("%s %s conflicts with %s", gitx.ShortID(commit.ID), commit.Subject(), a.base.name)
	if work, err = a.lander.Resolve(ctx, job, commit, onto); err == nil {
		work, err = a.lander.MendTrespass(ctx, job, work)
	}
	return work, err == nil, err
}

// unshelve returns what an agent did in an earlier try, moved onto a commit, if it applies there.
func (a *attempt) unshelve(ctx context.Context, shelf ralph.Shelf, onto string) (work gitx.Commit, found bool, err error) {
	if work, found, err = a.engine.Shelved(shelf); !found {
		return work, false, err
	}
	merged, err := a.repo.Replay(ctx, work, onto)
	if err != nil || !merged.Clean {
		return work, false, err
	}
	work, err = a.repo.MakeCommit(ctx, gitx.CommitRequest{Tree: merged.Tree, Parents: []string{onto}, Message: work.Message, Author: work.Author})
	return work, err == nil, err
}

// needAgents checks for the writer, and for those who must read what it writes.
// The lack of one is no wrong usage, since most branches need none.
func (a *attempt) needAgents(writer agent.Role) error {
	reviewers, err := review.Reviewers(a.engine, a.Reviewers)
	if err == nil {
		err = a.engine.Need(writer, agent.Verify)
	}
	for i := 0; err == nil && i < len(reviewers); i++ {
		err = a.engine.NeedAgent(agent.Review, reviewers[i].Agent)
	}
	if err != nil {
		return fmt.Errorf("%s", err.Error())
	}
	return nil
}
