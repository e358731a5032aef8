package ralph

import "git-dex/ralph/plan"

// frontier counts down what each of a plan's open groups waits for.
type frontier struct {
	progress   progress
	waitsFor   map[string]int
	dependents map[string][]plan.Group
}

// newFrontier also returns the open groups that wait for none.
func newFrontier(groups []plan.Group, progress progress) (f frontier, ready []plan.Group) {
	f = frontier{progress, map[string]int{}, map[string][]plan.Group{}}
	for _, group := range groups {
		f.waitsFor[group.ID] = len(group.Depends)
		for _, id := range group.Depends {
			f.dependents[id] = append(f.dependents[id], group)
		}
	}
	for _, group := range groups {
		if len(group.Depends) == 0 {
			ready = append(ready, f.admit(group)...)
		}
	}
	return f, ready
}

// pass returns the open groups that waited only for this one.
func (f frontier) pass(id string) (ready []plan.Group) {
	for _, group := range f.dependents[id] {
		if f.waitsFor[group.ID]--; f.waitsFor[group.ID] == 0 {
			ready = append(ready, f.admit(group)...)
		}
	}
	return ready
}

// admit has a done group pass the turn on, so that what follows it still waits for a reopened group before it.
func (f frontier) admit(group plan.Group) []plan.Group {
	if f.progress.isDone(group.ID) {
		return f.pass(group.ID)
	}
	return []plan.Group{group}
}

// width estimates how many of the groups can be at work at once: the most that share a depth.
func width(groups []plan.Group) int {
	depths, counts, widest := map[string]int{}, map[int]int{}, 0
	for _, group := range groups {
		depth := 1
		for _, id := range group.Depends {
			depth = max(depth, depths[id]+1)
		}
		depths[group.ID] = depth
		counts[depth]++
		widest = max(widest, counts[depth])
	}
	return widest
}
