package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"git-dex/ralph/event"
)

// Progress is what a run is doing now: a row for each group, and one for each other call or check under way.
type Progress struct {
	rows []*row
	byID map[string]*row
}

type row struct {
	id, name, title, doing string
	state                  event.State
	began, ended           time.Time
}

// Update takes an event into account.
func (p *Progress) Update(e event.Event) {
	if e.Job != "" {
		p.updateJob(e)
		return
	}
	switch e.Kind {
	case event.GroupChanged:
		p.updateGroup(e)
	case event.CallStarted:
		if r := p.rowOf(e); e.Task == "" || e.Call.Role == "task" || e.Call.Role == "bare" {
			r.doing = e.Call.Agent
		} else {
			r.doing = e.Call.Role + ": " + e.Call.Agent
		}
	case event.CallActivity, event.CallText:
		if last := lastLine(e.Text); last != "" {
			p.rowOf(e).doing = e.Call.Agent + ": " + last
		}
	case event.CheckStarted:
		p.rowOf(e).doing = e.Check.Command
	case event.CallFinished, event.CheckFinished:
		if r := p.rowOf(e); e.Task != "" {
			r.doing = "landing"
			if e.Call != nil && e.Call.Failure != "" {
				r.doing = e.Call.Agent + " gave no answer (" + e.Call.Failure + ")"
			}
		} else {
			p.rows = slices.DeleteFunc(p.rows, func(other *row) bool { return other == r })
			delete(p.byID, r.id)
		}
	case event.RunFinished:
		*p = Progress{}
	default:
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	text = text[strings.LastIndexByte(text, '\n')+1:]
	return text[:min(len(text), 400)]
}

func (p *Progress) updateGroup(e event.Event) {
	r := p.rowOf(e)
	r.title, r.state, r.doing = e.Group.Title, e.Group.State, ""
	switch {
	case r.state == event.Running && r.began.IsZero():
		r.began, r.doing = e.Time, "preparing a workspace"
	case r.state != event.Running && !r.began.IsZero():
		r.ended = e.Time
	}
}

func (p *Progress) rowOf(e event.Event) *row {
	fresh := &row{id: "task " + e.Task, name: e.Task}
	if e.Task == "" && e.Call != nil {
		fresh = &row{id: strconv.Itoa(e.Call.ID), title: callName(e), state: event.Running, began: e.Time}
	} else if e.Task == "" {
		fresh = &row{id: "check", title: "check", state: event.Running, began: e.Time}
	}
	return p.place(fresh)
}

// place adds the row, unless there is one with its id, and returns the one that stays.
func (p *Progress) place(fresh *row) *row {
	if p.byID == nil {
		p.byID = map[string]*row{}
	}
	if p.byID[fresh.id] == nil {
		p.byID[fresh.id], p.rows = fresh, append(p.rows, fresh)
	}
	return p.byID[fresh.id]
}

// Lines renders the rows to fit a box. If they do not all fit, those at work come first.
func (p *Progress) Lines(page *Page, width, height int) []string {
	shown, hidden := slices.Clone(p.rows), []*row(nil)
	if height = max(height, 2); len(shown) > height {
		order := []event.State{event.Running, event.Failed, event.Blocked, event.Open, event.Done}
		slices.SortStableFunc(shown, func(a, b *row) int { return cmp.Compare(slices.Index(order, a.state), slices.Index(order, b.state)) })
		shown, hidden = shown[:height-1], shown[height-1:]
	}
	now := time.Now()
	var cells [][]Styled
	for _, r := range shown {
		mark, elapsed := page.stateMark(r.state), ""
		if r.state == event.Running {
			mark = page.Paint(Cyan, string([]rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[now.UnixMilli()/100%10]))
		}
		if !r.began.IsZero() {
			elapsed = cmp.Or(r.ended, now).Sub(r.began).Truncate(time.Second).String()
		}
		title := ansi.Truncate(Line(r.title), max(width*2/5, 10), "…")
		cells = append(cells, []Styled{mark, page.Paint(Dim, r.name), Styled(title), page.Paint(Dim, elapsed), page.Paint(Dim, r.doing)})
	}
	lines := align(cells)
	if len(hidden) > 0 {
		lines = append(lines, string(page.Paint(Dim, "… and "+countStates(hidden))))
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width-1, "…")
	}
	return lines
}

// countStates sums up rows that are sorted by state, as in "12 open, 3 done".
func countStates(rows []*row) string {
	var counts []string
	for first, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i].state != rows[first].state {
			counts, first = append(counts, strconv.Itoa(i-first)+" "+string(rows[first].state)), i
		}
	}
	return strings.Join(counts, ", ")
}

func (p *Page) stateMark(state event.State) Styled {
	switch state {
	case event.Done:
		return p.Paint(Green, "✓")
	case event.Failed:
		return p.Paint(Red, "✗")
	case event.Blocked:
		return p.Paint(Yellow, "!")
	case event.Running:
		return p.Paint(Cyan, "▸")
	default:
		return p.Paint(Dim, "·")
	}
}
