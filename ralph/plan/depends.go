package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx/lazy"
)

// need is one statement of what a group depends on.
type need struct {
	line  int
	name  field
	value string
	// ids replaces value in a format that lists ids itself.
	ids []string
	// ofStep says that it is about one step, not the whole group.
	ofStep bool
}

// mayBeProse reports whether other tools write such a line about things that
// are not groups, such as packages.
func (n need) mayBeProse() bool {
	const sentence = 4
	return n.name == dependenciesField || (n.name == dependsOnField && (n.ofStep || len(strings.Fields(n.value)) >= sentence))
}

var (
	noneWord   = lazy.Regexp(`(?i)^(?:none|nothing|no dependencies|n/?a|nil|null|[-—–]+|\[\])\.?$`)
	remark     = lazy.Regexp(`\([^()]*\)`)
	hiddenID   = lazy.Regexp(`(?i)^\((?:(?:and|also|or|plus|maybe)\b[^\d]{0,12}|tasks? |[&+] ?)?\d+(?:[ ,]|and|\d)*\)`)
	lastRemark = lazy.Regexp(`(?i)^((?:none|nothing|n/a))(?: [—–-]+|[.,;:]) (?:can|may|independent|runs?|this|first|start)\b.*$| [—–-]+ [^\d]+$`)
	separator  = lazy.Regexp(`(?i) ?[,;&+、，](?: ?and )? ?| and `)
	idRange    = lazy.Regexp(`(?i)^(.*?\d[a-z]?) ?(?:[-–—]|\.\.\.?| to | through ) ?(.+)$`)
	numeric    = lazy.Regexp(`^\d+(?:\.\d+)*$`)
	spacedIDs  = lazy.Regexp(`^#?\d[\d.]*(?: #?\d[\d.]*)+$`)
	mention    = lazy.Regexp(`(?i)\b(?:task|iteration)s? #?(\d+(?:\.\d+)*)`)
	digits     = lazy.Regexp(`\d+`)

	errUnclear = errors.New("unclear dependency")
)

func meansNone(text string) bool { return noneWord().MatchString(text) }

// references splits a Depends value into its ids and ranges.
func references(value string) ([]string, error) {
	value = strings.Trim(strings.NewReplacer("*", "", "`", "", `"`, "").Replace(squeeze(withoutComments(value))), "_ ")
	if meansNone(strings.Trim(value, "()")) {
		return nil, nil
	}
	if slices.ContainsFunc(remark().FindAllString(value, -1), hiddenID().MatchString) {
		return nil, errUnclear
	}
	value = lastRemark().ReplaceAllString(squeeze(remark().ReplaceAllString(value, " ")), "$1")
	if meansNone(value) {
		return nil, nil
	}
	value = strings.NewReplacer("[", "", "]", "", ",, ", ", ").Replace(strings.TrimRight(value, ". "))
	var found []string
	for _, piece := range separator().Split(value, -1) {
		if _, bare := cutKind(piece); spacedIDs().MatchString(bare) {
			found = append(found, strings.Fields(bare)...)
		} else {
			found = append(found, strings.TrimSpace(piece))
		}
	}
	return found, nil
}

// target is what a reference names.
type target struct {
	group int
	// step says that it names one box of the group.
	step bool
	// shared says that several groups answer to the name.
	shared bool
}

// directory finds groups by the names that a plan's author can see.
type directory struct {
	drafts []draft
	names  map[string]target
	// sorted lists the groups by label, and rank gives each one's place in it.
	sorted, rank []int
	// budget is the number of dependencies that ranges may still add.
	budget int
}

func newDirectory(drafts []draft) *directory {
	dir := &directory{drafts: drafts, names: map[string]target{}, rank: make([]int, len(drafts)), budget: 1 << 20}
	add := func(name string, to target) {
		if old, taken := dir.names[foldID(name)]; taken {
			to.shared = old.shared || (old.step == to.step && old.group != to.group)
			to.group, to.step = old.group, old.step
		}
		dir.names[foldID(name)] = to
	}
	order := make([]string, len(drafts))
	for i, d := range drafts {
		name := cmp.Or(d.label, d.ID)
		add(name, target{group: i})
		order[i] = digits().ReplaceAllStringFunc(foldID(name), func(n string) string { return fmt.Sprintf("%12s", n) })
		dir.sorted = append(dir.sorted, i)
	}
	for i, d := range drafts {
		for _, label := range d.stepLabels {
			// "Step 2" of some task must not pass for a task 2 that is missing.
			if strings.Trim(label, "0123456789") != "" {
				add(label, target{group: i, step: true})
			}
		}
	}
	slices.SortStableFunc(dir.sorted, func(a, b int) int { return strings.Compare(order[a], order[b]) })
	for place, group := range dir.sorted {
		dir.rank[group] = place
	}
	return dir
}

func (dir *directory) find(reference string) (target, error) {
	kind, id := cutKind(reference)
	to, found := dir.names[foldID(reference)]
	if !found {
		to, found = dir.names[foldID(id)]
	}
	plainKind := kind == "" || kind == "task" || kind == "iteration" || kind == "group"
	switch {
	case found && to.shared:
		return to, fmt.Errorf("%w: several groups are numbered %.40q", errUnclear, id)
	case found && (plainKind || dir.drafts[to.group].isCalled(kind)):
		return to, nil
	case !found && plainKind && numeric().MatchString(id):
		return to, unknownID(id)
	}
	return to, errUnclear
}

// isCalled reports whether the group's first line uses a word such as "phase".
func (d *draft) isCalled(kind string) bool {
	const reach = 40
	return strings.Contains(strings.ToLower(d.Body[:min(reach, len(d.Body))]), kind)
}

func unknownID(id string) error {
	return fmt.Errorf("unknown dependency %.40q: no group has that id; correct it or remove it", id)
}

// expand resolves one id or range.
func (dir *directory) expand(reference string) ([]target, error) {
	only, err := dir.find(reference)
	ends := idRange().FindStringSubmatch(reference)
	if err == nil || ends == nil {
		return []target{only}, err
	}
	from, fromErr := dir.find(ends[1])
	to, toErr := dir.find(ends[2])
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	first, last := dir.rank[from.group], dir.rank[to.group]
	if first > last {
		return nil, errUnclear
	}
	if dir.budget -= last - first; dir.budget < 0 {
		return nil, errors.New("the ranges add up to over a million dependencies; name only the direct ones")
	}
	var targets []target
	for _, group := range dir.sorted[first : last+1] {
		targets = append(targets, target{group: group, step: from.step || to.step})
	}
	return targets, nil
}

func (dir *directory) targets(n need) ([]target, error) {
	var all []target
	if n.name == noField {
		for _, id := range n.ids {
			to, err := dir.find(id)
			if err != nil {
				return nil, unknownID(id)
			}
			all = append(all, to)
		}
		return all, nil
	}
	found, err := references(n.value)
	for _, reference := range found {
		targets, failure := dir.expand(reference)
		if errors.Is(failure, errUnclear) {
			return nil, failure
		}
		all, err = append(all, targets...), cmp.Or(err, failure)
	}
	return all, err
}

// mentionsLater reports whether prose names a task after the given group, which
// running in order would not wait for.
func (dir *directory) mentionsLater(prose string, group int) bool {
	return slices.ContainsFunc(mention().FindAllStringSubmatch(prose, -1), func(match []string) bool {
		to, err := dir.find(match[1])
		return err == nil && to.group > group
	})
}

// stated returns the groups that a group names, and whether they are all that it waits for.
func (dir *directory) stated(group int) (named []int, complete bool, err error) {
	d := &dir.drafts[group]
	complete = len(d.needs) > 0
	definite := false
	for _, n := range d.needs {
		targets, err := dir.targets(n)
		unclear := errors.Is(err, errUnclear)
		switch {
		case unclear && n.mayBeProse() && !dir.mentionsLater(n.value, group):
			complete = false
			continue
		case unclear:
			return nil, false, errorAt(n.line, `%w in %.80q; write group ids, as in "Depends: 1, 2", or "Depends: none"`, err, n.value)
		case err != nil:
			return nil, false, errorAt(n.line, "%w", err)
		}
		partial := n.ofStep
		for _, to := range targets {
			partial = partial || to.step
			if to.group != group {
				named = append(named, to.group)
			} else if !to.step {
				return nil, false, errorAt(n.line, "group %s depends on itself; remove %s from its dependencies", d.ID, d.ID)
			}
		}
		complete = complete && !partial
		definite = definite || (n.name == dependsField && !partial)
	}
	return named, complete || definite, nil
}
