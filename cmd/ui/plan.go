package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Draft writes a plan for approval: its text, and then every command that it would run here.
func Draft(p *Page, draft ralph.PlanStatus) {
	p.Markdown(draft.Text)
	commands := slices.Clone(draft.Checks)
	for _, group := range draft.Groups {
		commands = append(commands, group.Checks...)
	}
	if len(commands) > 0 {
		p.Linef("")
		p.Linef("%s", p.Paint(Bold, "Commands that this plan runs:"))
	}
	for _, command := range slices.Compact(commands) {
		p.Block("  $ ", Plain, command)
	}
}

// Plan writes a plan and the state of each group.
func Plan(p *Page, plan ralph.PlanStatus) {
	standing := fmt.Sprintf("%d of %d done on %s", plan.Count(event.Done), len(plan.Groups), plan.Branch)
	if !plan.Approved {
		standing += ", not approved here"
	}
	p.Linef("Plan %s: %s", p.Paint(Bold, plan.Name), cmp.Or(plan.Title, "untitled"))
	p.Linef("%s", p.Paint(Dim, standing))
	groups(p, plan.Groups)
	for _, command := range plan.Checks {
		p.Linef("  check: %s", command)
	}
}

func groups(p *Page, groups []event.Group) {
	var rows [][]Styled
	for _, group := range groups {
		notes := slices.DeleteFunc([]string{gitx.ShortID(group.Commit), group.Agent}, func(note string) bool { return note == "" })
		if count := len(group.Depends); count > 4 && group.State != event.Done {
			notes = append(notes, fmt.Sprintf("after %s … %s", group.Depends[0], group.Depends[count-1]))
		} else if count > 0 && group.State != event.Done {
			notes = append(notes, "after "+strings.Join(group.Depends, ", "))
		}
		rows = append(rows, []Styled{
			p.stateMark(group.State), p.Paint(Plain, group.ID), p.Paint(Plain, string(group.State)),
			p.Paint(Plain, group.Title), p.Paint(Dim, strings.Join(notes, ", ")),
		})
	}
	shorten(rows, 3, 16, min(p.width()-3, 120))
	for i, line := range align(rows) {
		p.Linef("  %s", Styled(line))
		if groups[i].Reason != "" {
			p.Block("       ", Plain, ansi.Wordwrap(Line(groups[i].Reason), max(p.width()-8, 20), ""))
		}
		if groups[i].Ref != "" {
			p.Linef("       its work is at %s", groups[i].Ref)
		}
	}
}

// Status writes where things stand.
func Status(p *Page, s job.Status) {
	p.Linef("On %s", p.Paint(Bold, cmp.Or(s.Branch, "a detached HEAD")))
	for _, run := range s.Running {
		p.Linef("Running: %s %s %s", run.Command, cmp.Or(run.Plan, run.Branch), p.Paint(Dim, "("+ralph.ShortRunID(run.ID)+", "+Count(run.Calls, "call")+" so far)"))
	}
	switch {
	case s.Plan != nil:
		Plan(p, *s.Plan)
	case s.Loop != nil:
	case len(s.Others) > 0:
		p.Linef("No current plan.")
	default:
		p.Linef("No plan yet.")
	}
	if s.Loop != nil {
		p.Linef("A loop stopped with %s left.", Count(s.Loop.Left, "round"))
	}
	if len(s.Others) > 0 {
		p.Linef("Other plans: %s", strings.Join(s.Others, ", "))
	}
	if s.Review != nil {
		p.Linef("Review: %s", standing(*s.Review))
	}
	if s.Finalized {
		p.Linef("The branch is finalized.")
	}
	p.Next(s.Next)
}

func standing(stored review.Stored) string {
	text := tally(stored.Findings)
	switch {
	case stored.Stale:
		text += " at " + gitx.ShortID(stored.Head) + "; the branch has changed since"
	case len(stored.Missing) > 0:
		text += " so far; no answer from " + strings.Join(stored.Missing, ", ")
	}
	return text
}
