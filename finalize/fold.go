package finalize

import (
	"context"
	"slices"

	"git-dex/gitx"
)

// fold moves each correction into its target, in one sweep. One that does not apply there,
// that a commit in between conflicts with, or that would change the outcome, stays where it is.
func (s squasher) fold(ctx context.Context, chain []link) ([]link, error) {
	found, err := s.findTargets(ctx, chain)
	if err != nil {
		return nil, err
	}
	f := &folding{squasher: s, chain: chain, targets: found, lengths: make([]int, len(chain))}
	for i := 0; i < len(chain); i++ {
		fits, trouble, err := f.place(ctx, i)
		if err == nil && !fits {
			i, err = f.retreat(ctx, i, trouble)
			i--
		}
		if err != nil {
			return nil, err
		}
	}
	return f.folded, nil
}

// folding is a sweep under way.
type folding struct {
	squasher
	chain, folded []link
	targets       targets
	// lengths holds how long folded was when the sweep reached each commit.
	lengths []int
	// moved lists the corrections that have been folded, in that order.
	moved []int
}

// place adds commit i with its corrections, unless it has been folded itself. If that does not fit, it names the files at fault.
func (f *folding) place(ctx context.Context, i int) (fits bool, trouble []string, err error) {
	f.lengths[i] = len(f.folded)
	if f.targets[i] == noTarget {
		replayed, err := f.repo.Replay(ctx, f.chain[i].Commit, f.end(f.folded).Tree)
		if err != nil || !replayed.Clean {
			return false, replayed.Conflicts, err
		}
		if err := f.absorb(ctx, i, replayed.Tree); err != nil {
			return false, nil, err
		}
	}
	// With no correction ahead of its turn, the files must be what they were at this commit.
	got, want := f.end(f.folded).Tree, f.chain[i].Tree
	if got == want || slices.ContainsFunc(f.moved, func(j int) bool { return j > i }) {
		return true, nil, nil
	}
	changes, err := f.repo.Changes(ctx, got, want)
	return false, pathsOf(changes), err
}

// absorb applies the corrections of commit i to its tree, and adds the result.
func (f *folding) absorb(ctx context.Context, i int, tree string) (err error) {
	parts := []link{f.chain[i]}
	for j := i + 1; j < len(f.chain); j++ {
		if f.targets.root(j) != i {
			continue
		}
		replayed, err := f.repo.Replay(ctx, f.chain[j].Commit, tree)
		if err != nil {
			return err
		}
		if replayed.Clean {
			tree, parts, f.moved = replayed.Tree, append(parts, f.chain[j]), append(f.moved, j)
		} else {
			f.targets[j] = noTarget
		}
	}
	f.folded, err = f.extend(ctx, f.folded, tree, parts...)
	return err
}

// retreat gives up the correction that most likely kept commit i from fitting: the
// newest that changes a file at fault. It returns where the sweep takes up again.
func (f *folding) retreat(ctx context.Context, i int, trouble []string) (int, error) {
	suspects := slices.Sorted(slices.Values(f.moved))
	slices.Reverse(suspects)
	culprit := suspects[0] // With nothing moved, every commit fits.
	for _, j := range suspects {
		changes, err := f.repo.Changes(ctx, f.chain[j].Parents[0], f.chain[j].ID)
		if err != nil {
			return i, err
		}
		if slices.ContainsFunc(pathsOf(changes), func(path string) bool { return slices.Contains(trouble, path) }) {
			culprit = j
			break
		}
	}
	root := f.targets.root(culprit)
	f.moved = slices.DeleteFunc(f.moved, func(j int) bool { return f.targets.root(j) >= root })
	f.targets[culprit], f.folded = noTarget, f.folded[:f.lengths[root]]
	return root, nil
}

func pathsOf(changes []gitx.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.New.Path
	}
	return paths
}
