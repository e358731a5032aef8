package job

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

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

// keepDuo adds --duo, which nothing remembers, to a suggested command that calls agents.
func keepDuo(e *ralph.Engine, next string) string {
	callsAgents := func(command string) bool { return strings.Contains(next, "git dex "+command) }
	if e.Settings.Duo && slices.ContainsFunc([]string{"run", "review", "finalize"}, callsAgents) {
		return next + " --duo"
	}
	return next
}
