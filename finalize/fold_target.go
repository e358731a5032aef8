package finalize

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"git-dex/gitx"
	"git-dex/ralph"
)

// The subjects that `git rebase --autosquash` acts on.
const (
	fixupPrefix  = "fixup! "
	squashPrefix = "squash! "
	amendPrefix  = "amend! "
)

// maxFixDiff bounds the diff of a review fix that is traced to its commit.
const maxFixDiff = 16 << 20

// targets holds, for each commit of a chain, the index of the earlier one that it folds into.
type targets []int

const noTarget = -1

// root is the commit in which commit i ends up.
func (t targets) root(i int) int {
	for t[i] != noTarget {
		i = t[i]
	}
	return i
}

// namedTargets finds the targets that messages name.
func namedTargets(chain []link) targets {
	found, subjects := make(targets, len(chain)), make([]string, len(chain))
	for i, commit := range chain {
		subjects[i], _ = paragraphs(commit.Message)
		found[i] = noTarget
		if name := targetName(subjects[i]); name != "" {
			found[i] = lookUp(name, chain[:i], subjects[:i])
		} else if isBareWIP(commit.Message) && i > 0 {
			found[i] = i - 1
		}
	}
	return found
}

// targetName returns what follows a subject's prefixes, or "" if it has none.
func targetName(subject string) string {
	for _, prefix := range []string{fixupPrefix, squashPrefix, amendPrefix} {
		if name, found := strings.CutPrefix(subject, prefix); found {
			name = strings.TrimSpace(name)
			if inner := targetName(name); inner != "" {
				return inner
			}
			return name
		}
	}
	return ""
}

// lookUp searches in git's order: a whole subject, an id, the start of a subject. The oldest match wins.
func lookUp(name string, earlier []link, subjects []string) int {
	if i := slices.Index(subjects, name); i >= 0 {
		return i
	}
	const shortestID = 4
	hasID := func(commit link) bool {
		return slices.ContainsFunc(commit.origins, func(id string) bool { return strings.HasPrefix(id, strings.ToLower(name)) })
	}
	if i := slices.IndexFunc(earlier, hasID); i >= 0 && len(name) >= shortestID {
		return i
	}
	return slices.IndexFunc(subjects, func(subject string) bool { return strings.HasPrefix(subject, name) })
}

func isBareWIP(message string) bool {
	text, _ := ralph.SplitTrailers(message)
	return strings.EqualFold(strings.Trim(text, ".!:[] "), "wip") && !recordsProgress(message)
}

func isReviewFix(message string) bool {
	return len(ralph.Trailers(message, ralph.FixTrailer)) > 0 && len(ralph.Trailers(message, foldedTrailer)) == 0 && !recordsProgress(message)
}

// findTargets adds to the named targets the one commit whose lines each review fix changes.
func (s squasher) findTargets(ctx context.Context, chain []link) (targets, error) {
	found, position := namedTargets(chain), map[string]int{}
	for i, commit := range chain {
		position[commit.ID] = i
		if i == 0 || found[i] != noTarget || !isReviewFix(commit.Message) {
			continue
		}
		owners, err := s.owners(ctx, commit.Commit)
		if err != nil {
			return nil, err
		}
		roots, newest := map[int]bool{}, noTarget
		for _, id := range owners {
			roots[found.root(position[id])], newest = true, max(newest, position[id])
		}
		if len(roots) == 1 {
			found[i] = newest
		}
	}
	return found, nil
}

// owners lists the branch's commits whose work a fix changes. The base's lines and new
// files, such as a test for the fix, have no owner, and go where the rest of the fix goes.
func (s squasher) owners(ctx context.Context, fix gitx.Commit) (owners []string, err error) {
	parent := fix.Parents[0]
	changes, err := s.repo.ChangesWithRenames(ctx, parent, fix.ID)
	if err != nil {
		return nil, err
	}
	patches, err := s.repo.Patches(ctx, parent, fix.ID, changes, maxFixDiff)
	if errors.Is(err, gitx.ErrDiffTooLarge) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if !change.Old.Exists() {
			continue
		}
		var commits []string
		if lines := changedLines(patches[change.New.Path].Hunks); len(lines) > 0 && change.Old.HasContent() {
			commits, err = s.repo.Blame(ctx, s.fork.ID, parent, change.Old.Path, lines)
		} else { // A binary, a mode, a name or a submodule has no lines.
			commits, err = s.repo.Touching(ctx, s.fork.ID, parent, change.Old.Path)
		}
		if err != nil {
			return nil, err
		}
		owners = append(owners, commits...)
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
