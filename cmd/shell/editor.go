package shell

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"git-dex/cmd/ui"
)

// editor is the text being typed. The textarea of Bubbles cannot stand in for it:
// that imports Lip Gloss, which runs `tmux info` at the start of every command.
type editor struct {
	text []rune
	at   int
}

func (e *editor) String() string { return string(e.text) }

func (e *editor) set(text string) {
	*e = editor{}
	e.insert(text)
}

// insert takes typed or pasted text. Terminals paste a line end as a carriage return.
func (e *editor) insert(text string) {
	runes := []rune(ui.Safe(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)))
	e.text = slices.Insert(e.text, e.at, runes...)
	e.at += len(runes)
}

func (e *editor) cut(from, to int) { e.text, e.at = slices.Delete(e.text, from, to), from }

// seek returns where a walk from a position, forwards or backwards, meets a rune that it may not pass.
func (e *editor) seek(at, step int, passes func(rune) bool) int {
	for next := at + min(step, 0); next >= 0 && next < len(e.text) && passes(e.text[next]); next += step {
		at += step
	}
	return at
}

func (e *editor) lineEdge(at, step int) int {
	return e.seek(at, step, func(r rune) bool { return r != '\n' })
}

func (e *editor) wordEdge(step int) int {
	return e.seek(e.seek(e.at, step, unicode.IsSpace), step, func(r rune) bool { return !unicode.IsSpace(r) })
}

// moveLine goes one line up or down, and reports whether there was one.
func (e *editor) moveLine(step int) bool {
	there := e.lineEdge(e.at, step) + step
	if there < 0 || there > len(e.text) {
		return false
	}
	e.at = min(e.lineEdge(there, -1)+e.at-e.lineEdge(e.at, -1), e.lineEdge(there, 1))
	return true
}

func (e *editor) press(key tea.KeyPressMsg) {
	before, after := max(e.at-1, 0), min(e.at+1, len(e.text))
	switch key.String() {
	case "left", "ctrl+b":
		e.at = before
	case "right", "ctrl+f":
		e.at = after
	case "alt+left", "ctrl+left", "alt+b":
		e.at = e.wordEdge(-1)
	case "alt+right", "ctrl+right", "alt+f":
		e.at = e.wordEdge(1)
	case "home", "ctrl+a":
		e.at = e.lineEdge(e.at, -1)
	case "end", "ctrl+e":
		e.at = e.lineEdge(e.at, 1)
	case "backspace", "shift+backspace", "ctrl+h":
		e.cut(before, e.at)
	case "delete", "ctrl+d":
		e.cut(e.at, after)
	case "ctrl+w", "alt+backspace":
		e.cut(e.wordEdge(-1), e.at)
	case "ctrl+u":
		e.cut(e.lineEdge(e.at, -1), e.at)
	case "ctrl+k":
		e.cut(e.at, e.lineEdge(e.at, 1))
	case "alt+enter", "shift+enter", "ctrl+j":
		e.insert("\n")
	default:
		e.insert(key.Text)
	}
}

// layout folds the text to a width, and returns the rows around the cursor and its place in them.
func (e *editor) layout(width, height int) (rows []string, x, y int) {
	fold := func(text []rune) []string {
		return strings.Split(ansi.Hardwrap(strings.ReplaceAll(string(text), "\t", "    "), width, true), "\n")
	}
	rows, upToCursor := fold(e.text), fold(e.text[:e.at])
	y = len(upToCursor) - 1
	first := max(0, y-height+1)
	return rows[first:min(len(rows), first+height)], ansi.StringWidth(upToCursor[y]), y - first
}
