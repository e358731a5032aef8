package ui

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"git-dex/ralph"
	"git-dex/ralph/event"
)

const timeLayout = "2006-01-02 15:04"

// Runs writes one line for each run.
func Runs(p *Page, runs []ralph.RunRecord) {
	if len(runs) == 0 {
		p.Linef("No runs yet.")
		return
	}
	rows := [][]Styled{p.Row(Dim, "RUN", "STARTED", "COMMAND", "OF", "RESULT", "COMMITS", "CALLS", "TIME", "SPENT")}
	for _, run := range runs {
		row := p.Row(Plain, ralph.ShortRunID(run.ID), run.Started.Local().Format(timeLayout), run.Command, cmp.Or(run.Plan, run.Branch), "",
			strconv.Itoa(len(run.Commits)), strconv.Itoa(run.Calls), Elapsed(run.Seconds), cmp.Or(Spent(run.Usage), "-"))
		row[4] = p.result(run.Result)
		rows = append(rows, row)
	}
	// A narrow window loses COMMITS, CALLS, COMMAND and TIME, in that order, before a name is cut very short.
	const least = 16
	name := 3
	for _, column := range []int{5, 5, 2, 4} {
		if widthOf(rows)-columnWidth(rows, name)+min(least, columnWidth(rows, name)) < p.width() {
			break
		}
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
		if column < name {
			name--
		}
	}
	shorten(rows, name, least, p.width()-1)
	p.Table("", rows)
}

// Row paints the cells of a table's row alike.
func (p *Page) Row(style Style, cells ...string) []Styled {
	row := make([]Styled, len(cells))
	for i, cell := range cells {
		row[i] = p.Paint(style, cell)
	}
	return row
}

// ShownRun is a run with the paths of its screenshots on this machine.
type ShownRun struct {
	ralph.RunRecord
	Screenshots []string `json:"screenshots,omitempty"`
}

// Run writes one run: its calls, its commits, and where its screenshots and logs are.
func Run(p *Page, run ShownRun, logDir string) {
	p.Linef("Run %s: git dex %s %s, started %s", p.Paint(Bold, run.ID), run.Command, cmp.Or(run.Plan, run.Branch), run.Started.Local().Format(timeLayout))
	var rows [][]Styled
	for _, call := range run.CallList {
		rows = append(rows, p.Row(Plain, strconv.Itoa(call.ID), callName(event.Event{Task: call.Task, Call: &call, Round: run.Command == "loop"}), call.Agent, Elapsed(call.Seconds), Spent(call.Usage), call.Failure))
	}
	p.Table("  ", rows)
	commitLines(p, run.Commits)
	for _, path := range run.Screenshots {
		p.Linef("Screenshot: %s", path)
	}
	if _, err := os.Stat(logDir); err == nil {
		p.Linef("Prompts and raw output: %s", logDir)
	}
	Verdict(p, run.Run)
}
