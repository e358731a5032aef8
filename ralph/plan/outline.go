package plan

import (
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"

	"git-dex/gitx/lazy"
)

type lineKind uint8

const (
	proseLine   lineKind = iota
	itemLine             // starts a list item
	boxLine              // starts a list item with a box
	headingLine          // holds a heading's text
	fenceLine            // opens a fenced block
	codeLine
	hiddenLine // front matter, a comment, a rule, an underline or a closing fence
)

// line is a line that is not blank.
type line struct {
	// text lacks indentation, list marker, box and heading marks. For a
	// fenceLine it is the language.
	text   string
	number int // zero-based, in the source
	offset int // of its first byte in the source
	indent int
	level  uint8 // of a heading
	kind   lineKind
	ticked bool
}

// outline is a Markdown text with each line classified.
type outline struct {
	source string
	lines  []line
	// unclosed is set if a fence or comment with no end hides work.
	unclosed error
}

// span is a range of indexes into outline.lines, without the end.
type span struct{ start, end int }

var (
	listMarker  = lazy.Regexp(`^(?:(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$))+`)
	boxMark     = lazy.Regexp(`^\[[ \t]*([xX]|[^\pL\pN\[\]]?)[ \t]*\](?:\\?\*(?:[ \t]|$))?`)
	frontMatter = lazy.Regexp(`^\s*(?:---[ \t]*\n[\w-]+:(?s:.*?)\n(?:---|\.\.\.)|\+\+\+\n(?s:.*?)\n\+\+\+)[ \t]*(?:\n|$)`)
)

func newOutline(source string) *outline {
	o := &outline{source: source, lines: make([]line, 0, strings.Count(source, "\n")+1)}
	bodyStart := len(frontMatter().FindString(source))
	// goldmark reads a copy with plain spaces and without runs of blank lines.
	var clean []byte
	var starts []int
	number, offset := 0, 0
	for raw := range strings.Lines(source) {
		text := strings.TrimRight(plainText(raw), " \t\n")
		if text != "" {
			starts = append(starts, len(clean))
			current := line{text: text, number: number, offset: offset}
			if offset < bodyStart {
				current.kind, text = hiddenLine, ""
			}
			o.lines = append(o.lines, current)
			clean = append(append(clean, text...), '\n')
		} else if len(clean) > 1 && clean[len(clean)-2] != '\n' {
			clean = append(clean, '\n')
		}
		number, offset = number+1, offset+len(raw)
	}
	o.markBlocks(clean, starts)
	for i := range o.lines {
		if o.lines[i].kind == proseLine {
			o.lines[i].classify()
		}
	}
	return o
}

// markBlocks marks headings, code and comments. starts holds each line's offset in clean.
func (o *outline) markBlocks(clean []byte, starts []int) {
	indexAt := func(offset int) int { return max(sort.SearchInts(starts, offset+1)-1, 0) }
	root, closed := parseBlocks(clean)
	// Walk fails only if the callback does.
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		segments := node.Lines()
		first := indexAt(node.Pos())
		last := first
		if segments.Len() > 0 {
			last = indexAt(segments.At(segments.Len() - 1).Start)
		}
		switch node := node.(type) {
		case *ast.Heading:
			if segments.Len() > 0 {
				o.markHeading(node, last, string(segments.Value(clean)))
			}
		case *ast.ThematicBreak:
			o.mark(first, first, hiddenLine)
		case *ast.CodeBlock:
			o.mark(indexAt(segments.At(0).Start), last, codeLine)
		case *ast.FencedCodeBlock:
			o.mark(first, last, codeLine)
			o.lines[first].kind, o.lines[first].text = fenceLine, strings.ToLower(string(node.Language(clean)))
			if closed[node] {
				o.mark(last+1, last+1, hiddenLine)
			} else if node.Parent() == root {
				o.noteUnclosed(first, "code fence")
			}
		case *ast.HTMLBlock:
			if node.HasClosure() {
				last = indexAt(node.ClosureLine.Start)
			}
			o.mark(first, last, hiddenLine)
			if end := o.lines[last].text; node.Parent() == root && !strings.Contains(end, "-->") && !strings.Contains(end, "</") {
				o.noteUnclosed(first, "comment")
			}
		}
		return ast.WalkContinue, nil
	})
}

func (o *outline) mark(first, last int, kind lineKind) {
	for i := first; i <= last && i < len(o.lines); i++ {
		o.lines[i].kind = kind
	}
}

func (o *outline) markHeading(node *ast.Heading, at int, text string) {
	current := &o.lines[at]
	if underlined := !strings.Contains(strings.TrimSuffix(current.text, strings.TrimSpace(text)), "#"); underlined {
		o.mark(at+1, at+1, hiddenLine)
		// A rule typed right under a sentence or a field is no underline.
		_, id, _ := cutTask(withoutBold(text))
		name, _ := cutField(text)
		if node.Lines().Len() > 1 || node.Parent().Kind() != ast.KindDocument || name != noField ||
			(id == "" && node.Level > 1 && strings.HasSuffix(current.text, ".")) {
			return
		}
	}
	current.kind, current.level = headingLine, uint8(node.Level) //nolint:gosec // 1 to 6
	current.text = squeeze(withoutBold(withoutComments(text)))
}

func (o *outline) noteUnclosed(at int, what string) {
	if slices.ContainsFunc(o.lines[at+1:], func(hidden line) bool {
		hidden.classify()
		_, id, _ := cutTask(hidden.text)
		return hidden.kind == boxLine || (id != "" && strings.HasPrefix(hidden.text, "#"))
	}) {
		o.unclosed = errorAt(o.lines[at].number, "this %s is never closed, so it hides the tasks below it; close it", what)
	}
}

// classify tells boxes, list items and prose apart.
func (l *line) classify() {
	text := strings.TrimLeft(l.text, " \t>")
	margin := l.text[:len(l.text)-len(text)]
	l.indent = len(margin) + 3*strings.Count(margin, "\t")
	marker := listMarker().FindString(text)
	l.text = text[len(marker):]
	if marker == "" {
		return
	}
	l.kind = itemLine
	box := boxMark().FindStringSubmatch(l.text)
	if box == nil {
		return
	}
	rest := l.text[len(box[0]):]
	if isLink := strings.HasPrefix(rest, "(") && strings.HasSuffix(box[0], "]"); !isLink {
		l.kind, l.ticked, l.text = boxLine, strings.EqualFold(box[1], "x"), strings.TrimSpace(rest)
	}
}

// offset gives the source offset of a line index, which may be one past the last.
func (o *outline) offset(at int) int {
	if at == len(o.lines) {
		return len(o.source)
	}
	return o.lines[at].offset
}

// written returns the lines of s as they stand in the source.
func (o *outline) written(s span) string {
	return strings.TrimRight(o.source[o.offset(s.start):o.offset(s.end)], " \t\n")
}

// find returns the index of the first line of a kind in s, or s.end.
func (o *outline) find(kind lineKind, s span) int {
	for s.start < s.end && o.lines[s.start].kind != kind {
		s.start++
	}
	return s.start
}

func (o *outline) hasBox(s span) bool { return o.find(boxLine, s) < s.end }

// from is the span from a line to the end of the text.
func (o *outline) from(at int) span { return span{at, len(o.lines)} }

// adjoins reports whether no blank line lies between a line and the one before.
func (o *outline) adjoins(at int) bool { return at > 0 && o.lines[at].number == o.lines[at-1].number+1 }
