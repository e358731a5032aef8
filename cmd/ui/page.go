package ui

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Style is an SGR parameter.
type Style string

// The styles use the terminal's own palette, so they suit light and dark themes.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Page is text on its way to a person. Every string given to it is made Safe, unless it is Styled.
type Page struct {
	out    io.Writer
	colour bool
	// window is the terminal that shows the page, if there is one.
	window *os.File
	// notes receives problems, which are not results.
	notes *Page
	// spell, if set, rewrites a command for where it will be typed.
	spell func(command string) string
}

// NewPage makes a page on which results and problems go to one place.
func NewPage(out io.Writer, colour bool) *Page {
	p := &Page{out: out, colour: colour}
	p.notes = p
	return p
}

// size is the window's, or zero if there is none or it does not say.
func (p *Page) size() (width, height int) {
	if p.window != nil {
		width, height, _ = term.GetSize(int(p.window.Fd()))
	}
	return max(width, 0), max(height, 0)
}

// width is how long a line may be. A pipe sets no limit.
func (p *Page) width() int {
	width, _ := p.size()
	return cmp.Or(width, math.MaxInt32)
}

// shorten cuts one column's cells, to no less than least, so that the rows fit the width.
func shorten(rows [][]Styled, column, least, width int) {
	room := max(least, columnWidth(rows, column)+width-widthOf(rows))
	for _, row := range rows {
		row[column] = Styled(ansi.Truncate(string(row[column]), room, "…"))
	}
}

func columnWidth(rows [][]Styled, column int) (width int) {
	for _, row := range rows {
		width = max(width, ansi.StringWidth(string(row[column])))
	}
	return width
}

func widthOf(rows [][]Styled) (width int) {
	for _, line := range align(rows) {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}

// Styled is one line that is already safe.
type Styled string

// Paint makes text one safe line in a style.
func (p *Page) Paint(style Style, text string) Styled { return p.paint(style, Line(text)) }

func (p *Page) paint(style Style, safe string) Styled {
	if !p.colour || style == Plain || safe == "" {
		return Styled(safe)
	}
	return Styled("\x1b[" + string(style) + "m" + safe + "\x1b[m")
}

// Linef writes one line.
func (p *Page) Linef(format string, args ...any) {
	for i, arg := range args {
		if _, isStyled := arg.(Styled); !isStyled {
			if _, isNumber := arg.(int); !isNumber {
				args[i] = Line(fmt.Sprint(arg))
			}
		}
	}
	fmt.Fprintln(p.out, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// Block writes text of many lines, each after the indent.
func (p *Page) Block(indent string, style Style, text string) {
	for line := range strings.Lines(strings.TrimRight(Safe(text), "\n")) {
		fmt.Fprintln(p.out, indent+string(p.paint(style, strings.TrimSuffix(line, "\n"))))
	}
}

// Markdown writes a document as it is, with its headings picked out: what is approved is what was shown.
func (p *Page) Markdown(text string) {
	for line := range strings.Lines(strings.TrimSpace(Safe(text))) {
		style := Plain
		if strings.HasPrefix(line, "#") {
			style = Bold
		} else if name, _, _ := strings.Cut(line, ":"); name == "Depends" || name == "Check" || name == "Agent" {
			style = Cyan
		}
		fmt.Fprintln(p.out, p.paint(style, strings.TrimSuffix(line, "\n")))
	}
}

// Table writes rows in aligned columns, after the indent.
func (p *Page) Table(indent string, rows [][]Styled) {
	for _, line := range align(rows) {
		fmt.Fprintln(p.out, indent+line)
	}
}

func align(rows [][]Styled) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(string(cell)))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(string(cell) + strings.Repeat(" ", widths[i]-ansi.StringWidth(string(cell))+2))
			}
		}
		lines[r] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// Next names the command to type next, or those to choose from. An empty one is left out.
func (p *Page) Next(commands ...string) {
	var shown []string
	for _, command := range commands {
		if p.spell != nil {
			command = p.spell(command)
		}
		if command != "" {
			shown = append(shown, string(p.Paint(Cyan, command)))
		}
	}
	if len(shown) > 0 {
		p.Linef("Next: %s", Styled(strings.Join(shown, ", or ")))
	}
}
