// Package plan holds the plan model and reads it from Markdown or a Ralph
// prd.json. It does no I/O.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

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

	// namesakes counts the earlier groups with the same title.
	namesakes int
}

// Group finds a group by an id as people type it: "3", "Task 3", "us-001".
func (p *Plan) Group(id string) (Group, bool) {
	id = strings.TrimSpace(id)
	_, bare := cutKind(id)
	for _, want := range []string{id, bare} {
		if at := slices.IndexFunc(p.Groups, func(g Group) bool { return foldID(g.ID) == foldID(want) }); at >= 0 {
			return p.Groups[at], true
		}
	}
	return Group{}, false
}

// PathLengths gives, by id, the number of groups on the longest chain of
// dependents that starts at a group, itself included.
func (p *Plan) PathLengths() map[string]int {
	lengths := make(map[string]int, len(p.Groups))
	order, _ := dependenciesFirst(p.Groups)
	for _, at := range slices.Backward(order) {
		group := p.Groups[at]
		lengths[group.ID]++
		for _, id := range group.Depends {
			lengths[id] = max(lengths[id], lengths[group.ID])
		}
	}
	return lengths
}

// Covers reports whether doing g also did later, a group of an amended plan:
// it has the same title and no step that g lacks. Among groups that share a
// title, a group covers only its own occurrence.
func (g Group) Covers(later Group) bool {
	if g.Key != "" && g.Key == later.Key {
		return true
	}
	if g.namesakes != later.namesakes || essence(g.Title) != essence(later.Title) {
		return false
	}
	done := make(map[string]int, len(g.Steps))
	for _, step := range g.Steps {
		done[essence(step)]++
	}
	for _, step := range later.Steps {
		step = essence(step)
		if done[step] == 0 {
			return false
		}
		done[step]--
	}
	return true
}

// identify gives each group its key.
func identify(drafts []draft) {
	titles, twins := map[string]int{}, map[string]int{}
	for i := range drafts {
		group := &drafts[i].Group
		parts := []string{essence(group.Title)}
		for _, step := range group.Steps {
			parts = append(parts, essence(step))
		}
		work := strings.Join(parts, "\n")
		sum := sha256.Sum256(fmt.Appendf(nil, "%d\n%s", twins[work], work))
		group.Key, group.namesakes = hex.EncodeToString(sum[:6]), titles[parts[0]]
		twins[work]++
		titles[parts[0]]++
	}
}

// essence is a title or step without what renumbering and respacing change.
func essence(text string) string {
	_, rest := cutLabel(squeeze(text))
	return norm.NFC.String(rest)
}
