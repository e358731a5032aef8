package finalize

import (
	"context"
	"slices"

	"git-dex/gitx"
)

// flatten lays commits, given parents first, in one line on the fork point.
func (s squasher) flatten(ctx context.Context, commits []gitx.Commit) (chain []link, err error) {
	foreign := foreignCommits(commits)
	for _, stretch := range s.stretches(commits) {
		if only := stretch[0]; len(stretch) == 1 && len(only.Parents) == 1 {
			chain, err = s.extend(ctx, chain, only.Tree, linkOf(only))
		} else {
			chain, err = s.flattenStretch(ctx, chain, stretch, foreign)
		}
		if err != nil {
			return nil, err
		}
	}
	return chain, nil
}

// stretches cuts the history after each commit that descends from the fork point and from
// every commit before it. There, the flat history must have that commit's very tree.
func (s squasher) stretches(commits []gitx.Commit) (stretches [][]gitx.Commit) {
	childless, start := map[string]bool{s.fork.ID: true}, 0
	for i, commit := range commits {
		for _, parent := range commit.Parents {
			delete(childless, parent)
		}
		if childless[commit.ID] = true; len(childless) == 1 {
			stretches, start = append(stretches, commits[start:i+1]), i+1
		}
	}
	return stretches
}

// foreignCommits finds those that share no history with the base, such as a subtree's. Their paths mean nothing here.
func foreignCommits(commits []gitx.Commit) map[string]bool {
	foreign := map[string]bool{}
	for _, commit := range commits {
		foreign[commit.ID] = !slices.ContainsFunc(commit.Parents, func(parent string) bool { return !foreign[parent] })
	}
	return foreign
}

// flattenStretch replays the commits up to a merge. A file that conflicts is taken as
// the merge resolved it. Whatever else the merges changed becomes a commit of its own.
func (s squasher) flattenStretch(ctx context.Context, chain []link, stretch []gitx.Commit, foreign map[string]bool) ([]link, error) {
	merge := stretch[len(stretch)-1]
	rest := []link{remainderOf(merge)}
	var resolved []string
	var last []link // The parts of the chain's last commit, once a conflict has been resolved.
	for _, commit := range stretch[:len(stretch)-1] {
		if len(commit.Parents) != 1 || foreign[commit.ID] {
			rest = append(rest, linkOf(commit))
			continue
		}
		before := s.end(chain).Tree
		replayed, err := s.repo.Replay(ctx, commit, before)
		if err != nil {
			return nil, err
		}
		if resolved = append(resolved, replayed.Conflicts...); len(resolved) > 0 {
			if replayed.Tree, err = s.repo.TakeFiles(ctx, replayed.Tree, merge.Tree, resolved); err != nil {
				return nil, err
			}
		}
		parts := []link{linkOf(commit)}
		if replayed.Tree == before && last != nil && !isEmpty(s.repo, commit) {
			// Its changes came early, with a resolved file. Its message and author follow them.
			chain, parts = chain[:len(chain)-1], slices.Concat(last, []link{quoted(commit)})
		}
		length := len(chain)
		if chain, err = s.extend(ctx, chain, replayed.Tree, parts...); err != nil {
			return nil, err
		}
		if len(resolved) > 0 && len(chain) > length {
			last = parts
		}
	}
	return s.extend(ctx, chain, merge.Tree, rest...)
}
