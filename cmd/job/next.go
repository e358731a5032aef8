package job

import (
	"cmp"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// suggest sets the command that most people will want next. It holds only the flags that the outcome calls for;
// whoever knows what the user typed adds that.
func (s *Summary) suggest(spec Spec, checkedOut string) {
	resume := []string{"git", "dex", "run", cmp.Or(s.handle, s.Plan)}
	goThere := ""
	if s.Branch != "" && s.Branch != checkedOut {
		spec.Branch, goThere = s.Branch, gitx.Quote("git", "switch", s.Branch)+" && "
	}
	if spec.Branch != "" {
		resume = append(resume, "--branch", spec.Branch)
	}
	if s.failedAtStart() {
		resume = append(resume, "--allow-failing")
	}
	switch {
	case s.Draft != nil:
		if !s.DraftSeen {
			resume = append(resume, "--yes")
		}
		s.Next = gitx.Quote(resume...)
	case s.Branch == "":
	case s.Result == event.NeedsFixes && s.Review != nil && len(s.Review.Problems) == 0:
		if s.Next = "git dex findings"; goThere != "" {
			s.Next += " " + gitx.Quote(s.Branch)
		}
	case s.Result != event.Complete:
		s.Next = gitx.Quote(resume...)
	case spec.NoReview:
		s.Next = gitx.Quote("git", "dex", "review", "--fix", s.Branch)
	default:
		s.Next = goThere + "git dex finalize"
	}
}

// failedAtStart reports whether a check failed before any work, so that going on needs --allow-failing.
func (s *Summary) failedAtStart() bool {
	return len(s.Tolerated) > 0 || slices.ContainsFunc(s.Problems, func(p ralph.Problem) bool { return p.AtStart })
}
