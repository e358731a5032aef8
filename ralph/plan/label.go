package plan

import (
	"strings"

	"git-dex/gitx/lazy"
)

const (
	kinds     = `task|iteration|phase|step|group|stage|milestone|part|story`
	numbering = `[a-z]{0,4}-?\d+(?:\.\d+)*[a-z]?`
	labelEnd  = `(?:\s*[:：.)\]—–-]+\s*|\s+|$)`
)

var (
	taskHeading = lazy.Regexp(`(?i)^(?:\[x\]|[^\pL\pN])*(?:\d+[.)] )?(task|iteration)[ #_-]*` +
		`(?:(` + numbering + `(?:-\d+)*)` + labelEnd + `|\b([a-z])(?:\s*[:：.—–]\s*| - |$))`)
	labelled = lazy.Regexp(`^[^\pL\pN]*(?:(?i:(?:` + kinds + `) #?(` + numbering + `|[a-z]\b))` + labelEnd +
		`|(\d+(?:\.\d+)*)[.):]\*?(?:\s+|$)|(\d+(?:\.\d+)+)\*?\s+|(T\d+|[A-Z]{1,5}-\d+)` + labelEnd + `)`)
	kindPrefix = lazy.Regexp(`(?i)^(?:(` + kinds + `)s?[ #_-]*|#)`)
)

// cutTask takes apart a heading of the form "Task N: title" or "Iteration N: title".
func cutTask(heading string) (kind, id, title string) {
	match := taskHeading().FindStringSubmatch(heading)
	if match == nil {
		return "", "", heading
	}
	return strings.ToLower(match[1]), match[2] + match[3], heading[len(match[0]):]
}

// cutLabel splits off what numbers a heading or a step: "2.", "1.3", "Phase 2:", "T014".
func cutLabel(text string) (label, rest string) {
	text = withoutBold(text)
	match := labelled().FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return strings.Join(match[1:], ""), text[len(match[0]):]
}

// cutKind splits "Task 3" into "task" and "3".
func cutKind(reference string) (kind, id string) {
	match := kindPrefix().FindStringSubmatch(reference)
	if match == nil {
		return "", reference
	}
	return strings.ToLower(match[1]), reference[len(match[0]):]
}

// foldID maps the spellings of one id, such as "03a" and "3A", to one string.
func foldID(id string) string {
	for len(id) > 1 && id[0] == '0' && isDigit(id[1]) {
		id = id[1:]
	}
	return strings.ToLower(id)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
