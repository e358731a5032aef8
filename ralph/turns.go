package ralph

import (
	"slices"
	"sync"
)

// turns lets one job at a time settle a conflict in a file. Of several that did so
// at once only one could land, and the calls of the others would be paid for again.
type turns struct {
	mu   sync.Mutex
	held []turn
}

type turn struct {
	job   *Job
	paths []string
	over  chan struct{}
}

// take gives the job the paths. If another has one of them, it waits for that turn to end and returns false.
func (t *turns) take(job *Job, paths []string) bool {
	t.mu.Lock()
	at := slices.IndexFunc(t.held, func(held turn) bool {
		return held.job != job && slices.ContainsFunc(held.paths, func(path string) bool { return slices.Contains(paths, path) })
	})
	if at < 0 {
		t.held = append(t.held, turn{job, paths, make(chan struct{})})
		t.mu.Unlock()
		return true
	}
	over := t.held[at].over
	t.mu.Unlock()
	// A job that waits holds nothing, so no two wait for each other.
	t.leave(job)
	<-over
	return false
}

// leave ends the job's turns.
func (t *turns) leave(job *Job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held = slices.DeleteFunc(t.held, func(held turn) bool {
		if held.job == job {
			close(held.over)
		}
		return held.job == job
	})
}
