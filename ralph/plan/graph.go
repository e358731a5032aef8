package plan

import "slices"

// listAllUpTo is the number of groups that list every group they wait for by
// default. Later ones leave out what is implied, or memory would be quadratic.
const listAllUpTo = 50

// resolve fills in the Depends of each group.
func resolve(drafts []draft) error {
	dir := newDirectory(drafts)
	// Each holds the groups since the last one that waits for all before it.
	// A ticked group holds nobody back, so it implies nothing for an open one.
	var all, sinceAny, sinceOpen []int
	for i := range drafts {
		d := &drafts[i]
		waits, complete, err := dir.stated(i)
		if err != nil {
			return err
		}
		if !complete {
			switch {
			case i < listAllUpTo:
				waits = append(waits, all...)
			case d.Ticked:
				waits = append(waits, sinceAny...)
			default:
				waits = append(waits, sinceOpen...)
			}
			if sinceAny = nil; !d.Ticked {
				sinceOpen = nil
			}
		}
		all, sinceAny, sinceOpen = append(all, i), append(sinceAny, i), append(sinceOpen, i)
		slices.Sort(waits)
		for _, at := range slices.Compact(waits) {
			d.Depends = append(d.Depends, drafts[at].ID)
		}
	}
	return nil
}

// dependenciesFirst orders the indexes of groups so that each follows those it
// depends on, or returns a cycle.
func dependenciesFirst(groups []Group) (order, cycle []int) {
	index := make(map[string]int, len(groups))
	for i, group := range groups {
		index[group.ID] = i
	}
	entered, left := make([]bool, len(groups)), make([]bool, len(groups))
	var path []int
	var visit func(int) bool
	visit = func(at int) bool {
		if entered[at] {
			if !left[at] {
				cycle = path[slices.Index(path, at):]
			}
			return left[at]
		}
		entered[at], path = true, append(path, at)
		for _, id := range groups[at].Depends {
			if next, known := index[id]; known && !visit(next) {
				return false
			}
		}
		left[at], path, order = true, path[:len(path)-1], append(order, at)
		return true
	}
	for at := range groups {
		if !visit(at) {
			return nil, cycle
		}
	}
	return order, nil
}
