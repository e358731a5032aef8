package finalize

import (
	"context"
	"fmt"
	"slices"

	"git-dex/gitx"
)

// Squash says how far a branch's commits are combined.
type Squash string

// The ways to squash. Each of them flattens merges.
const (
	// SquashFold folds corrections into the commits that they correct.
	SquashFold Squash = "fold"
	SquashAll  Squash = "all"
	SquashNone Squash = "none"
)

// squash returns the branch as a linear chain on forkPoint, proved to end in
// tip's tree. The chain is empty if nothing is left. Commits that need no change
// keep their ids, and new ones are unsigned. All messages are in UTF-8.
// The title, if there is one, heads the message that SquashAll composes.
func squash(ctx context.Context, repo *gitx.Repo, forkPoint, tip string, mode Squash, title string) ([]gitx.Commit, error) {
	fork, err := repo.ReadCommit(forkPoint)
	if err != nil {
		return nil, err
	}
	commits, err := repo.Log(ctx, gitx.LogRequest{Tip: tip, Not: []string{forkPoint}})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	s := squasher{repo, fork}
	var chain []link
	if mode == SquashAll && len(commits) > 1 {
		chain, err = s.extend(ctx, nil, commits[len(commits)-1].Tree, summary(commits, title))
	} else {
		chain, err = s.flatten(ctx, commits)
	}
	// One fold can make way for another, which must not be left for a second finalize to find.
	for before := 0; mode == SquashFold && err == nil && len(chain) != before; {
		before = len(chain)
		chain, err = s.fold(ctx, chain)
	}
	if err != nil {
		return nil, err
	}
	if err := s.prove(chain, tip); err != nil {
		return nil, err
	}
	squashed := make([]gitx.Commit, len(chain))
	for i, link := range chain {
		squashed[i] = link.Commit
	}
	return squashed, nil
}

// squasher rewrites the commits that follow fork.
type squasher struct {
	repo *gitx.Repo
	fork gitx.Commit
}

// link is a commit of a linear chain.
type link struct {
	gitx.Commit
	// origins are the ids of the branch's commits that it stands for.
	origins []string
}

func linkOf(commit gitx.Commit) link { return link{commit, []string{commit.ID}} }

func (s squasher) end(chain []link) gitx.Commit {
	if len(chain) == 0 {
		return s.fork
	}
	return chain[len(chain)-1].Commit
}

// extend adds a commit with this tree, made of the parts, to a chain. One that
// the rewriting has emptied is left out, unless it records a plan's progress.
func (s squasher) extend(ctx context.Context, chain []link, tree string, parts ...link) ([]link, error) {
	first, parent := parts[0], s.end(chain)
	if len(parts) == 1 && first.ID != "" && first.Tree == tree && slices.Equal(first.Parents, []string{parent.ID}) {
		return append(chain, first), nil
	}
	message := foldedMessage(parts)
	if tree == parent.Tree && !recordsProgress(message) && !isEmpty(s.repo, first.Commit) {
		return chain, nil
	}
	commit, err := s.repo.MakeCommit(ctx, gitx.CommitRequest{Tree: tree, Parents: []string{parent.ID}, Message: message, Author: first.Author})
	made := link{Commit: commit}
	for _, part := range parts {
		made.origins = append(made.origins, part.origins...)
	}
	return append(chain, made), err
}

func isEmpty(repo *gitx.Repo, commit gitx.Commit) bool {
	if len(commit.Parents) != 1 {
		return false
	}
	before, _ := repo.TreeOf(commit.Parents[0])
	return before == commit.Tree
}

// prove asks git, not the records kept while squashing, whether the chain ends in the tip's tree.
func (s squasher) prove(chain []link, tip string) error {
	want, err := s.repo.TreeOf(tip)
	if err != nil {
		return err
	}
	end := s.end(chain).ID
	got, err := s.repo.TreeOf(end)
	if err == nil && got != want {
		err = fmt.Errorf("squashing would change the files, which is a fault in git-dex; see `git diff %s %s`, and try `git dex finalize --squash all`",
			gitx.ShortID(tip), gitx.ShortID(end))
	}
	return err
}
