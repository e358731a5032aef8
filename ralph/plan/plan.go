// Package plan holds the plan model and reads it from Markdown or a Ralph
// prd.json. It does no I/O.
package plan

import (
	"slices"
	"strings"
)

// MaxSize is the size in bytes of the largest plan that Parse reads.
const MaxSize = 4 << 20

// Plan is a piece of work, cut into groups that become one commit each.
type Plan struct {
	Title string
	// Context is all the text outside the groups.
	Context string
	// Checks are shell commands that gate every group.
	Checks []string
	Groups []Group
}

// Group is the work of one agent call.
type Group struct {
	// ID is unique in the plan whatever its case, and holds no space, comma or
	// control character.
	ID    string
	Title string
	// Body is the whole section as written.
	Body string
	// Steps is the text of each box or, without boxes, of each line.
	Steps []string
	// Depends holds the ids of the groups that must be done first.
	Depends []string
	Agent   string
	// Checks are shell commands that gate this group alone.
	Checks []string
	// Ticked says that the group has boxes and that all are ticked.
	Ticked bool
	// Key identifies the work by its title and steps, wherever it stands.
	Key string

	// twin counts the earlier groups with the same title and steps.
	twin int
}

// Group finds a group by an id as people type it: "3", "Task 3", "us-001".
func (p *Plan) Group(id string) (Group, bool) {
	at := slices.IndexFunc(p.Groups, func(g Group) bool { return strings.EqualFold(g.ID, id) })
	if at < 0 {
		return Group{}, false
	}
	return p.Groups[at], true
}
