package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"git-dex/cmd/job"
	"git-dex/ralph/agent"
	"git-dex/ralph/score"
)

// Scores writes a line for each agent, or a column for each if the lines would not fit.
func Scores(p *Page, board score.Board) {
	rows := [][]Styled{p.Row(Dim, "AGENT", "PLANS", "LANDED", "FIRST TRY", "REPAIRS", "FIXES", "CONFIRMED", "REJECTED", "CALLS", "TIME", "SPENT")}
	for _, s := range board.Agents {
		cells := []string{s.Agent}
		for _, count := range []int{s.PlansAccepted, s.GroupsLanded, s.GroupsFirstTry, s.Repairs, s.Fixes, s.FindingsConfirmed, s.FindingsRejected, s.Calls} {
			cells = append(cells, strconv.Itoa(count))
		}
		rows = append(rows, p.Row(Plain, append(cells, Elapsed(s.Seconds), cmp.Or(Spent(s.Usage), "-"))...))
	}
	switch {
	case len(board.Agents) == 0:
		p.Linef("No agent has a record yet.")
	case widthOf(rows) >= p.width():
		p.Table("", transposed(rows))
	default:
		p.Table("", rows)
	}
	if board.Repositories > 1 {
		p.Linef("Summed over %d repositories.", board.Repositories)
	}
	for _, skipped := range board.Skipped {
		p.notes.Linef("Left out %s: %s", skipped.Path, skipped.Reason)
	}
}

func transposed(rows [][]Styled) [][]Styled {
	columns := make([][]Styled, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			columns[i] = append(columns[i], cell)
		}
	}
	return columns
}

// Roster writes a line for each agent at hand, and suggests a use for one that is idle.
func Roster(p *Page, roster job.Roster) {
	rows := [][]Styled{p.Row(Dim, "AGENT", "VERSION", "LANDED", "CONFIRMED", "ROLES")}
	var missing []string
	idle := ""
	for _, m := range roster.Agents {
		if !m.Installed {
			missing = append(missing, m.Name)
			continue
		}
		version, s := cmp.Or(m.Version, "unknown"), m.Score
		if m.Custom {
			version = "custom"
		}
		if !m.Chosen {
			idle = cmp.Or(idle, m.Name)
		}
		rows = append(rows, p.Row(Plain, m.Name, version, fmt.Sprintf("%d (%d first try)", s.GroupsLanded, s.GroupsFirstTry),
			fmt.Sprintf("%d of %d", s.FindingsConfirmed, s.FindingsConfirmed+s.FindingsRejected), duties(m)))
	}
	if len(rows) > 1 {
		p.Table("", rows)
	}
	if len(missing) > 0 {
		p.Linef("%s", p.Paint(Dim, "Not installed: "+strings.Join(missing, ", ")))
	}
	for _, fault := range roster.Faults {
		p.notes.Block("", Yellow, fault)
	}
	if idle != "" && len(roster.Faults) == 0 {
		p.Linef("%s gets no code until you choose it, for example:", idle)
		p.Table("  ", [][]Styled{
			{p.Paint(Cyan, "git config dex.role.review.agent "+idle), "to review"},
			{p.Paint(Cyan, "git config --add dex.fallback "+idle), "to take over at a usage limit"},
		})
	}
}

func duties(m job.Member) string {
	var own, others []string
	for _, role := range agent.Roles() {
		if slices.Contains(m.Roles, role) {
			own = append(own, string(role))
		} else {
			others = append(others, string(role))
		}
	}
	if len(others) == 0 {
		own = []string{"all"}
	} else if len(others) < len(own)/2 {
		own = []string{"all but " + strings.Join(others, ", ")}
	}
	if m.Fallback {
		own = append(own, "fallback")
	}
	if len(own) == 0 && m.Chosen {
		return "where named"
	}
	return cmp.Or(strings.Join(own, ", "), "not chosen")
}
