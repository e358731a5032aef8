package finalize

import (
	"slices"
	"strings"

	"git-dex/ralph"
)

// The subjects that `git rebase --autosquash` acts on.
const (
	fixupPrefix  = "fixup! "
	squashPrefix = "squash! "
	amendPrefix  = "amend! "
)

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
