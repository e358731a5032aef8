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
	if len(s.Tolerated) > 0 || slices.ContainsFunc(s.Problems, func(p ralph.Problem) bool { return p.AtStart }) {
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

// keepDuo adds to a suggested command the flags that nothing remembers, and without which
// it would run other agents, run them elsewhere, or judge the branch differently.
func keepDuo(e *ralph.Engine, next string) string {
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
	for _, name := range names {
		if !slices.Contains(words, "--"+name) {
			next = strings.TrimSpace(next + " " + shellquote.Join(given(e, name)...))
		}
	}
	return next
}

// given returns a flag as it was typed, or nothing.
func given(e *ralph.Engine, name string) []string {
	for _, flag := range e.Settings.Flags {
		if flag.Name == name && flag.Value == "" {
			return []string{"--" + name}
		} else if flag.Name == name {
			return []string{"--" + name, flag.Value}
		}
	}
	return nil
}
