package ralph

import (
	"slices"
	"sync"

	"git-dex/gitx"
)

// lineage remembers the commits that a run has built on, so that each is read once however many groups ask.
type lineage struct {
	mu    sync.Mutex
	links map[string]link
}

// link is a commit's first parent, and the keys of the plan's groups that it holds.
type link struct {
	parent string
	keys   []string
}

// holds reports whether the way from commit down to start is at most limit commits long, and passes a commit of each group.
func (l *lineage) holds(repo *gitx.Repo, planName, commit, start string, limit int, keys []string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.links == nil {
		l.links = map[string]link{}
	}
	passed := map[string]bool{}
	for ; commit != start; limit-- {
		step, known := l.links[commit]
		if !known {
			read, err := repo.ReadCommit(commit)
			if err != nil || len(read.Parents) == 0 {
				return false
			}
			if step.parent = read.Parents[0]; slices.Contains(Trailers(read.Message, PlanTrailer), planName) {
				step.keys = Trailers(read.Message, KeyTrailer)
			}
			l.links[commit] = step
		}
		if limit == 0 {
			return false
		}
		for _, key := range step.keys {
			passed[key] = true
		}
		commit = step.parent
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return !passed[key] })
}
