package plan

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"git-dex/gitx/config"
)

// draft is a group as a reader found it, before its dependencies are resolved.
type draft struct {
	Group
	line int
	// label is the number or label that the author gave it, if any.
	label string
	// stepLabels number its boxes, such as "2.1" or "T014".
	stepLabels []string
	needs      []need
	// ticks are the edits that mark it done.
	ticks []edit
}

// Parse reads a plan from Markdown or from a Ralph prd.json. Its errors name
// the line, the cause and the fix.
func Parse(source []byte) (*Plan, error) {
	plan, drafts, _, err := read(source)
	if err != nil {
		return nil, err
	}
	if err := resolve(drafts); err != nil {
		return nil, err
	}
	for _, d := range drafts {
		plan.Groups = append(plan.Groups, d.Group)
	}
	if _, cycle := dependenciesFirst(plan.Groups); cycle != nil {
		return nil, cycleError(drafts, cycle)
	}
	return plan, nil
}

// read returns the plan without its groups, their drafts, and the decoded text.
func read(source []byte) (plan *Plan, drafts []draft, text string, err error) {
	if text, err = config.ReadText(bytes.NewReader(source), "the plan"); err != nil {
		return nil, nil, "", err
	}
	switch {
	case strings.Contains(text, "\x00"):
		err = errors.New("the file is binary (it holds NUL bytes); save it as UTF-8 text")
	case squeeze(text) == "":
		err = errors.New(`the plan is empty; start it with a heading such as "## Task 1: Add the pool"`)
	case isJSON(text):
		plan, drafts, err = readPRD(text)
	default:
		plan, drafts, err = readMarkdown(text)
	}
	identify(drafts)
	return plan, drafts, text, err
}

// repeatedID returns an error about the first id that two groups share.
func repeatedID(drafts []draft) error {
	lines := make(map[string]int, len(drafts))
	for _, d := range drafts {
		if first, taken := lines[foldID(d.ID)]; taken {
			return errorAt(d.line, "duplicate id %q, first used on line %d; give each task its own", d.ID, first+1)
		}
		lines[foldID(d.ID)] = d.line
	}
	return nil
}

func cycleError(drafts []draft, cycle []int) error {
	const shown = 20
	var ids []string
	hint := ""
	for i, at := range cycle {
		if i < shown {
			ids = append(ids, drafts[at].ID)
		} else if i == shown {
			ids = append(ids, "...")
		}
		if len(drafts[at].needs) == 0 {
			hint = fmt.Sprintf(" (%s names no dependencies, so it waits for all groups before it)", drafts[at].ID)
		}
	}
	first := drafts[cycle[0]]
	if len(first.needs) > 0 {
		first.line = first.needs[0].line
	}
	return errorAt(first.line, "dependency cycle: %s -> %s%s; remove one of these dependencies",
		strings.Join(ids, " -> "), first.ID, hint)
}
