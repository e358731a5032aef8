package ui

import (
	"cmp"
	"slices"
	"strings"

	"git-dex/cmd/job"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// shownOutput is how many last lines of a failure's output are printed; --json has more.
const shownOutput = 40

func tail(text string, count int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) <= count {
		return text
	}
	return lines[0] + "\n…\n" + strings.Join(lines[len(lines)-count:], "\n")
}

// Problems writes what went wrong, on stderr.
func Problems(p *Page, problems []ralph.Problem) {
	p = cmp.Or(p.notes, p)
	for _, problem := range problems {
		first, rest, _ := strings.Cut(problem.Text, "\n")
		if problem.Text == ralph.ErrRejected.Error() { // The user's choice is no error.
			p.Linef("The draft was rejected; nothing was built from it.")
			continue
		}
		if problem.Result == event.Interrupted {
			p.Linef("%s", first)
			continue
		}
		if problem.AtStart { // Its text says what to change, and must not scroll away.
			p.Block("    ", Dim, tail(problem.Output, shownOutput))
			problem.Output = ""
		}
		p.Linef("%s %s", p.Paint(Red, "error:"), first)
		p.Block("", Plain, rest)
		p.Block("    ", Dim, tail(problem.Output, shownOutput))
	}
}

// Summary writes the last lines of a job.
func Summary(p *Page, s job.Summary) {
	if s.Draft != nil && !s.DraftSeen {
		Draft(p, *s.Draft)
		p.Linef("")
	}
	unlisted := s.Commits
	if slices.ContainsFunc(s.Groups, func(g event.Group) bool { return g.State != event.Done }) {
		unfinished(p, s.Groups)
		unlisted = slices.DeleteFunc(slices.Clone(unlisted), func(commit event.Commit) bool {
			return slices.ContainsFunc(s.Groups, func(g event.Group) bool { return g.Commit == commit.ID })
		})
	}
	if s.Finalized == nil || s.Finalized.New == "" || s.Finalized.New == s.Finalized.Old {
		commitLines(p, unlisted)
	} else {
		s.Commits = nil // They have been rewritten.
	}
	if s.Review != nil {
		Report(p, *s.Review)
	}
	Problems(p, s.Problems)
	if s.Finalized != nil {
		finalized(p, *s.Finalized)
	}
	for _, command := range s.Tolerated {
		p.Linef("%s `%s` failed before this work and still does, so it gated nothing", p.Paint(Yellow, "warning:"), command)
	}
	Verdict(p, s.Run)
	p.Next(s.Next)
}

// unfinished writes the groups, without letting a long queue push the failures off the screen.
func unfinished(p *Page, all []event.Group) {
	const shownOpen = 5
	var shown []event.Group
	open := 0
	for _, group := range all {
		if group.State == event.Open && group.Ref == "" {
			if open++; open > shownOpen {
				continue
			}
		}
		shown = append(shown, group)
	}
	if groups(p, shown); open > shownOpen {
		p.Linef("  … and %d more open", open-shownOpen)
	}
}

// Verdict writes a run's result and what it took, in one line.
func Verdict(p *Page, run event.Run) {
	made := ""
	if len(run.Commits) > 0 {
		made = Count(len(run.Commits), "commit") + " on " + run.Branch
	}
	p.verdict(run.Result, made, Count(run.Calls, "agent call"), Spent(run.Usage), Elapsed(run.Seconds))
}

// verdict leaves out a fact that is empty.
func (p *Page) verdict(result event.Result, facts ...string) {
	p.Linef("%s  %s", p.result(result), strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
}

func (p *Page) result(result event.Result) Styled {
	switch result {
	case "":
		return p.Paint(Cyan, "RUNNING")
	case event.Complete:
		return p.Paint(Bold+";"+Green, string(result))
	case event.NeedsFixes:
		return p.Paint(Bold+";"+Red, string(result))
	default:
		return p.Paint(Bold+";"+Yellow, string(result))
	}
}
