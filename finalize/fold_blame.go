package finalize

import (
	"context"
	"errors"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"git-dex/gitx"
)

// maxFixDiff bounds the diff of a review fix that is traced to its commit.
const maxFixDiff = 16 << 20

// findTargets adds to the named targets the one commit whose lines each review fix changes.
func (s squasher) findTargets(ctx context.Context, chain []link) (targets, error) {
	found := namedTargets(chain)
	if !slices.ContainsFunc(chain, func(commit link) bool { return isReviewFix(commit.Message) }) {
		return found, nil
	}
	t := tracer{repo: s.repo, chain: chain, position: map[string]int{}, changedBy: map[string][]int{}}
	ids := make([]string, len(chain))
	for i, commit := range chain {
		ids[i], t.position[commit.ID] = commit.ID, i
	}
	changes, err := s.repo.ChangesOf(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, commit := range chain {
		if found[i] == noTarget && isReviewFix(commit.Message) {
			owners, err := t.owners(ctx, commit.Commit, changes[i])
			if err != nil {
				return nil, err
			}
			if len(owners) > 0 && !slices.ContainsFunc(owners, func(j int) bool { return found.root(j) != found.root(owners[0]) }) {
				found[i] = slices.Max(owners)
			}
		}
		for _, change := range changes[i] {
			t.changedBy[change.New.Path] = append(slices.Clip(t.changedBy[change.Old.Path]), i)
		}
	}
	return found, nil
}

// tracer finds whose work a commit changes, on a walk along a chain.
type tracer struct {
	repo     *gitx.Repo
	chain    []link
	position map[string]int
	// changedBy lists the commits so far that changed each file, under any of its names.
	changedBy map[string][]int
}

// owners lists the commits whose work a fix changes. The base's lines and new files,
// such as a test for the fix, have no owner, and go where the rest of the fix goes.
func (t tracer) owners(ctx context.Context, fix gitx.Commit, changes []gitx.Change) (owners []int, err error) {
	patches, err := t.repo.Patches(ctx, fix.Parents[0], fix.ID, changes, maxFixDiff)
	if errors.Is(err, gitx.ErrDiffTooLarge) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, change := range changes {
		earlier, lines := t.changedBy[change.Old.Path], changedLines(patches[change.New.Path].Hunks)
		if !change.Old.Exists() || len(earlier) == 0 {
			continue
		}
		if len(lines) == 0 || !change.Old.HasContent() { // A binary, a mode, a name or a submodule.
			owners = append(owners, earlier...)
			continue
		}
		// Blame takes time for every commit that it passes, so it gets no more of them than it needs.
		since, tip := t.chain[earlier[0]].Parents[0], t.chain[earlier[len(earlier)-1]].ID
		commits, err := t.repo.Blame(ctx, since, tip, change.Old.Path, lines)
		if err != nil {
			return nil, err
		}
		for _, id := range commits {
			owners = append(owners, t.position[id])
		}
	}
	return owners, nil
}

// changedLines lists the old lines that the hunks remove and, where they only add, the line on each side.
func changedLines(hunks []*gitdiff.TextFragment) (ranges []gitx.Lines) {
	for _, hunk := range hunks {
		next, last := hunk.OldPosition, hunk.OldPosition+hunk.OldLines-1
		previous := gitdiff.OpContext
		for _, line := range hunk.Lines {
			switch {
			case line.Op == gitdiff.OpDelete && previous == gitdiff.OpDelete:
				ranges[len(ranges)-1].Last = next
			case line.Op == gitdiff.OpDelete:
				ranges = append(ranges, gitx.Lines{First: next, Last: next})
			case line.Op == gitdiff.OpAdd && previous == gitdiff.OpContext && hunk.OldLines > 0:
				ranges = append(ranges, gitx.Lines{First: max(next-1, 1), Last: min(next, last)})
			}
			if previous = line.Op; line.Old() {
				next++
			}
		}
	}
	return ranges
}
