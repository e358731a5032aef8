package job

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// suggest sets the command that most people will want next.
func (s *Summary) suggest(spec Spec, checkedOut string) {
	resume := []string{"git", "dex", "run", cmp.Or(s.handle, s.Plan)}
	goThere := ""
	if s.Branch != "" && s.Branch != checkedOut {
		spec.Branch, goThere = s.Branch, shellquote.Join("git", "switch", s.Branch)+" && "
	}
	if spec.Branch != "" {
		resume = append(resume, "--branch", spec.Branch)
	}
	if spec.NoReview {
		resume = append(resume, "--no-review")
	}
	if request := spec.Finalize; request != nil {
		resume = append(append(resume, "--finalize"), finalizeFlags(*request)...)
	}
	if s.failedAtStart() {
		resume = append(resume, "--allow-failing")
	}
	switch {
	case s.Draft != nil:
		if !s.DraftSeen {
			resume = append(resume, "--yes")
		}
		s.Next = shellquote.Join(resume...)
	case s.Branch == "":
	case s.Result == event.NeedsFixes && s.Review != nil && len(s.Review.Problems) == 0:
		if s.Next = "git dex findings"; goThere != "" {
			s.Next += " " + shellquote.Join(s.Branch)
		}
	case s.Result != event.Complete:
		s.Next = shellquote.Join(resume...)
	case spec.NoReview:
		s.Next = shellquote.Join("git", "dex", "review", "--fix", s.Branch)
	default:
		s.Next = goThere + "git dex finalize"
	}
}

// failedAtStart reports whether a check failed before any work, so that going on needs --allow-failing.
func (s *Summary) failedAtStart() bool {
	return len(s.Tolerated) > 0 || slices.ContainsFunc(s.Problems, func(p ralph.Problem) bool { return p.AtStart })
}

// keepFlags adds to a suggested command the flags that nothing remembers, and without which
// it would run other agents, run them elsewhere, or judge the branch differently.
func keepFlags(e *ralph.Engine, next string) string {
	words, _ := shellquote.Split(next)
	if at := slices.Index(words, "&&"); at >= 0 {
		words = words[at+1:]
	}
	var names []string
	switch {
	case len(words) < 3:
	case slices.Contains([]string{"run", "review", "finalize"}, words[2]):
		names = []string{"base-ref", "fail-on", "box", config.DuoFlag}
	case words[2] == "findings" && !slices.Contains(words, "dismiss"):
		names = []string{"base-ref"}
	}
	return strings.TrimSpace(next + " " + shellquote.Join(given(e, names...)...))
}

// given returns those of the named flags that were typed, with their values.
func given(e *ralph.Engine, names ...string) (words []string) {
	for _, name := range names {
		at := slices.IndexFunc(e.Settings.Flags, func(flag config.Flag) bool { return flag.Name == name })
		if at < 0 {
			continue
		}
		words = append(words, "--"+name)
		if value := e.Settings.Flags[at].Value; value != "" {
			words = append(words, value)
		}
	}
	return words
}
