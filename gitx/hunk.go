package gitx

import "github.com/bluekeyes/go-gitdiff/gitdiff"

// Around renders the hunk that holds a line of the new file, cut to that many lines on each side. It is "" if none does.
func (p Patch) Around(line, lines int) string {
	for _, hunk := range p.Hunks {
		number := hunk.NewPosition
		for i, l := range hunk.Lines {
			if !l.New() {
				continue
			}
			if number == int64(line) {
				return cut(hunk, max(0, i-lines), min(len(hunk.Lines), i+lines+1)).String()
			}
			number++
		}
	}
	return ""
}

func cut(hunk *gitdiff.TextFragment, from, to int) *gitdiff.TextFragment {
	skippedOld, skippedNew := countSides(hunk.Lines[:from])
	part := &gitdiff.TextFragment{OldPosition: hunk.OldPosition + skippedOld, NewPosition: hunk.NewPosition + skippedNew, Lines: hunk.Lines[from:to]}
	// An empty side names the line before it.
	if part.OldLines, part.NewLines = countSides(part.Lines); part.OldLines == 0 && hunk.OldLines > 0 {
		part.OldPosition--
	}
	return part
}

func countSides(lines []gitdiff.Line) (before, after int64) {
	for _, line := range lines {
		if line.Old() {
			before++
		}
		if line.New() {
			after++
		}
	}
	return before, after
}
