package shell

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"git-dex/cmd/ui"
)

func (m *model) paint(style ui.Style, text string) string { return string(m.page.Paint(style, text)) }

func (m *model) View() tea.View {
	if m.ended {
		return tea.NewView("")
	}
	rows, x, y := m.input.layout(m.width-3, max(m.height/4, 1))
	for i := range rows {
		rows[i] = "  " + rows[i]
	}
	rows[0] = m.paint(ui.Bold+";"+modes[m.mode].style, "›") + rows[0][1:]
	if len(m.input.text) == 0 && m.question == nil && m.stop == nil {
		rows[0] += m.paint(ui.Dim, modes[m.mode].hint)
	}
	below := append(m.menuLines(max(m.height/4, 4)), m.footer()...)
	above := append(m.workLines(m.height-len(rows)-len(below)-3), "", m.tabs())
	if m.question != nil {
		asked := ansi.Wrap(m.paint(ui.Green, "?")+" "+m.paint(ui.Bold, m.question.message), m.width-1, "")
		above = append(above, strings.Split(asked, "\n")...)
	}
	lines := append(append(above, rows...), below...)
	for i := range lines {
		lines[i] = ansi.Truncate(lines[i], m.width-1, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.Cursor = tea.NewCursor(x+2, len(above)+y)
	return view
}

// workLines shows the end of the answer so far, and what is running.
func (m *model) workLines(height int) []string {
	if m.stop == nil || m.question != nil || height < 2 {
		return nil
	}
	running := m.progress.Lines(m.page, m.width, min(height, 12))
	said := m.page.Prose(m.said, m.width-1)
	said = said[max(0, len(said)-max(0, height-len(running))):]
	for i := range said {
		said[i] = strings.ReplaceAll(said[i], "\t", "    ")
	}
	return append(said, running...)
}

// tabs brackets the current mode, which so shows without colour too.
func (m *model) tabs() string {
	var tabs []string
	for i, tab := range modes {
		if mode(i) == m.mode {
			tabs = append(tabs, m.paint(ui.Bold+";"+tab.style, "["+tab.name+"]"))
		} else {
			tabs = append(tabs, " "+m.paint(ui.Dim, tab.name)+" ")
		}
	}
	return strings.Join(tabs, " ") + "   " + m.paint(ui.Bold, m.header.repository) + " on " + m.paint(ui.Cyan, m.header.branch)
}

func (m *model) menuLines(height int) []string {
	menu := m.menu()
	first := max(0, m.picked-height+1)
	var rows [][]ui.Styled
	for i := first; i < min(len(menu), first+height); i++ {
		row := []ui.Styled{"  " + m.page.Paint(ui.Plain, menu[i].text), m.page.Paint(ui.Dim, menu[i].about)}
		if i == m.picked {
			row[0] = m.page.Paint(ui.Bold+";"+ui.Cyan, "> "+menu[i].text)
		}
		rows = append(rows, row)
	}
	var table strings.Builder
	ui.NewPage(&table, false).Table("", rows)
	return strings.FieldsFunc(table.String(), func(r rune) bool { return r == '\n' })
}

func (m *model) footer() []string {
	hints := "Shift-Tab mode · / commands · Ctrl-J new line · Ctrl-D exit"
	switch {
	case m.stopping:
		hints = "Stopping, and saving the work so far…"
	case m.question != nil && m.question.choices != nil:
		hints = "↑↓ or type to choose · Enter confirms · Ctrl-C stops"
	case m.question != nil:
		hints = "Enter answers · Ctrl-J new line · Ctrl-C stops"
	case len(m.queue) > 0:
		hints = fmt.Sprintf("Working · Ctrl-C stops · %d queued: %s", len(m.queue), m.queue[0].text)
	case m.stop != nil:
		hints = "Working · Ctrl-C stops"
	}
	style := ui.Dim
	if m.notice != "" {
		style = ui.Yellow
	}
	scores := strings.Split(ansi.Wrap(ui.Line(m.header.scores), m.width-3, ""), "\n")
	var lines []string
	for _, line := range scores[:min(len(scores), max(m.height/8, 1))] {
		lines = append(lines, "  "+m.paint(ui.Dim, line))
	}
	return append(lines, "  "+m.paint(style, cmp.Or(m.notice, hints)))
}
