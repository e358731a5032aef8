package plan

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxNesting bounds the open blocks, since goldmark's work on each line grows
// with their square. Deeper lines are read as text, and their boxes still count.
const maxNesting = 24

// parseBlocks finds the block structure of source. It leaves out goldmark's
// inline pass, which is quadratic on some input and which plans do not need.
// The set holds the fenced blocks that end with a closing fence.
func parseBlocks(source []byte) (ast.Node, map[ast.Node]bool) {
	fences := &nestingFences{BlockParser: parser.NewFencedCodeBlockParser(), closed: map[ast.Node]bool{}}
	var parsers []util.PrioritizedValue
	for priority, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		guarded{parser.NewListParser(), isShallow},
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		fences,
		guarded{parser.NewBlockquoteParser(), isShallow},
		guarded{parser.NewHTMLBlockParser(), hidesMarkdown},
		parser.NewParagraphParser(),
	} {
		parsers = append(parsers, util.Prioritized(block, priority))
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source)), fences.closed
}

// guarded opens a kind of block only where allow says so.
type guarded struct {
	parser.BlockParser
	allow func(parent ast.Node, line []byte) bool
}

func (g guarded) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !g.allow(parent, line) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

func isShallow(parent ast.Node, _ []byte) bool {
	depth := 0
	for ; parent != nil; parent = parent.Parent() {
		depth++
	}
	return depth < maxNesting
}

// hidesMarkdown keeps tags such as <details> from swallowing the boxes below them.
func hidesMarkdown(_ ast.Node, line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, []byte("<!--")) || bytes.HasPrefix(line, []byte("<pre>"))
}

// nestingFences lets a fenced block hold another with a fence of the same
// length, as models write them. By CommonMark the outer closing fence would
// open a new block, which silently hides the tasks after it.
type nestingFences struct {
	parser.BlockParser
	closed map[ast.Node]bool
	marker string
	depth  int
}

func (f *nestingFences) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	node, state := f.BlockParser.Open(parent, reader, pc)
	if node != nil {
		f.marker, _ = cutFence(string(line))
		f.depth = 0
	}
	return node, state
}

func (f *nestingFences) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, segment := reader.PeekLine()
	marker, info := cutFence(string(line))
	if marker == "" || marker != f.marker || (info == "" && f.depth == 0) {
		state := f.BlockParser.Continue(node, reader, pc)
		if state&parser.Close != 0 {
			f.closed[node] = true
		}
		return state
	}
	if info == "" {
		f.depth--
	} else {
		f.depth++
	}
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

// cutFence returns the backticks or tildes of a fence line, and its language.
func cutFence(line string) (marker, language string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	language, _, _ = strings.Cut(strings.TrimSpace(info), " ")
	return line[:len(line)-len(info)], strings.ToLower(language)
}
