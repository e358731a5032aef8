package ui

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Prose lays out Markdown for reading, in lines of a width. Code and tables keep their lines, so that they can be copied.
func (p *Page) Prose(markdown string, width int) []string {
	source := []byte(Safe(markdown))
	return typesetter{p, source}.blocks(goldmark.DefaultParser().Parse(text.NewReader(source)), width, false)
}

type typesetter struct {
	page   *Page
	source []byte
}

func (r typesetter) blocks(parent ast.Node, width int, tight bool) (lines []string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if len(lines) > 0 && !tight {
			lines = append(lines, "")
		}
		lines = append(lines, r.block(node, max(width, 10))...)
	}
	return lines
}

func (r typesetter) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return wrap(r.inline(node, Bold), width)
	case *ast.Paragraph, *ast.TextBlock:
		if rows := r.verbatim(node, Plain); len(rows) > 1 && strings.HasPrefix(rows[0], "|") {
			return rows
		}
		return wrap(r.inline(node, Plain), width)
	case *ast.Blockquote:
		bar := string(r.page.paint(Dim, "│ "))
		return indent(r.blocks(node, width-2, false), bar, bar)
	case *ast.List:
		return r.list(node, width)
	case *ast.ThematicBreak:
		return []string{string(r.page.paint(Dim, strings.Repeat("─", min(width, 40))))}
	case *ast.HTMLBlock:
		lines := r.verbatim(node, Plain)
		if node.HasClosure() {
			lines = append(lines, strings.TrimRight(string(node.ClosureLine.Value(r.source)), "\n"))
		}
		return lines
	default:
		return indent(r.verbatim(node, Cyan), "  ", "  ")
	}
}

func (r typesetter) list(list *ast.List, width int) (lines []string) {
	for item, n := list.FirstChild(), list.Start; item != nil; item, n = item.NextSibling(), n+1 {
		marker := "• "
		if list.IsOrdered() {
			marker = strconv.Itoa(n) + ". "
		}
		room := ansi.StringWidth(marker)
		lines = append(lines, indent(r.blocks(item, width-room, list.IsTight), marker, strings.Repeat(" ", room))...)
	}
	return lines
}

func (r typesetter) verbatim(node ast.Node, style Style) (lines []string) {
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		lines = append(lines, string(r.page.paint(style, strings.TrimRight(string(line.Value(r.source)), "\n"))))
	}
	return lines
}

// inline leaves entities as they are written: decoded, one could be a control character.
func (r typesetter) inline(parent ast.Node, style Style) string {
	var out strings.Builder
	with := func(more Style) Style { return Style(strings.TrimPrefix(string(style+";"+more), ";")) }
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(r.source)
			if !node.IsRaw() {
				value = util.UnescapePunctuations(value)
			}
			if out.WriteString(r.words(style, string(value))); node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.CodeSpan:
			if code := r.inline(node, with(Cyan)); r.page.colour {
				out.WriteString(code)
			} else {
				out.WriteString("`" + code + "`")
			}
		case *ast.Emphasis:
			out.WriteString(r.inline(node, with([]Style{italic, Bold}[node.Level-1])))
		case *ast.Link:
			fmt.Fprintf(&out, "%s (%s)", r.inline(node, style), r.words(Dim, string(node.Destination)))
		case *ast.Image:
			fmt.Fprintf(&out, "%s (%s)", r.inline(node, style), r.words(Dim, string(node.Destination)))
		case *ast.AutoLink:
			out.WriteString(r.words(style, string(node.Label(r.source))))
		case *ast.RawHTML:
			out.WriteString(r.words(style, string(node.Segments.Value(r.source))))
		}
	}
	return out.String()
}

const italic Style = "3"

// words paints each word alone, so that no style runs over the end of a line.
func (r typesetter) words(style Style, safe string) string {
	words := strings.Split(strings.NewReplacer("\n", " ", "\t", " ").Replace(safe), " ")
	for i, word := range words {
		words[i] = string(r.page.paint(style, word))
	}
	return strings.Join(words, " ")
}

func wrap(styled string, width int) []string {
	return strings.Split(ansi.Wrap(styled, width, ""), "\n")
}

func indent(lines []string, first, rest string) []string {
	for i := range lines {
		lines[i], first = strings.TrimRight(first+lines[i], " "), rest
	}
	return lines
}
