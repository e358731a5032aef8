package ui

import (
	"fmt"
	"strings"
)

// Patch writes a diff, with its changes picked out.
func (p *Page) Patch(text string) {
	inHunk := false
	for line := range strings.Lines(Safe(text)) {
		style := Plain
		switch {
		case strings.HasPrefix(line, "diff "):
			style, inHunk = Bold, false
		case strings.HasPrefix(line, "@@"):
			style, inHunk = Cyan, true
		case inHunk && line[0] == '+':
			style = Green
		case inHunk && line[0] == '-':
			style = Red
		}
		fmt.Fprintln(p.out, p.paint(style, strings.TrimSuffix(line, "\n")))
	}
}
