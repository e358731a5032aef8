package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Log writes each commit, and under it what is on record.
func Log(p *Page, entries []job.LogEntry) {
	if len(entries) == 0 {
		p.Linef("No commits.")
	}
	for _, entry := range entries {
		p.Linef("%s %s %s", p.Paint(Yellow, gitx.ShortID(entry.ID)), entry.Subject, p.Paint(Dim, "("+entry.Author+", "+entry.Date.Format(timeLayout)+")"))
		row := func(label string, style Style, text string) {
			if text != "" {
				p.Linef("    %s %s", p.paint(Dim, fmt.Sprintf("%-8s", label)), p.Paint(style, text))
			}
		}
		for _, group := range entry.Groups {
			row("group", Plain, strings.TrimSuffix(group.ID+" of "+group.Plan+": "+group.Title, ": "))
		}
		row("agent", Plain, strings.Join(entry.Agents, ", "))
		for _, check := range entry.Checks {
			row("check", map[bool]Style{true: Green, false: Red}[check.Passed], verdictOf(check)+": "+check.Command)
		}
		for _, check := range entry.EarlierChecks {
			row("check", Dim, verdictOf(check)+" before a rewrite: "+check.Command)
		}
		for _, f := range entry.Findings {
			row("finding", map[review.Status]Style{review.Open: Red}[f.Status], fmt.Sprintf("%s %s %s %s [%s]", f.Status, f.Severity, placeOf(f), f.Title, f.ID))
		}
		row("fixes", Plain, strings.Join(slices.DeleteFunc(slices.Clone(entry.Fixes), func(id string) bool {
			return slices.ContainsFunc(entry.Findings, func(f review.Finding) bool { return f.ID == id })
		}), " "))
		row("cost", Plain, Spent(entry.Usage))
	}
}

func verdictOf(check event.Check) string {
	if check.Passed {
		return "passed"
	}
	return "failed"
}

func placeOf(f review.Finding) string {
	return fmt.Sprintf("%s:%d", cmp.Or(f.File, "."), max(f.Line, 1))
}

// Undone writes what `git dex undo` did, and how to take that back.
func Undone(p *Page, undone ralph.Undone) {
	p.Linef("Undid %s: %s is back at %s (it was at %s).", p.Paint(Bold, "git dex "+undone.Command), undone.Branch,
		p.Paint(Yellow, gitx.ShortID(undone.To)), p.Paint(Yellow, gitx.ShortID(undone.From)))
	p.Linef("A second `git dex undo` takes this back.")
}
