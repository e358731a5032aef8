package ralph

import (
	"sync"
	"time"

	"git-dex/ralph/plan"
	"git-dex/ralph/workspace"
)

// foresight readies workspaces for a run's next jobs, while the machine would otherwise wait for an agent or a check.
// A wrong guess costs one reset.
type foresight struct {
	engine *Engine
	branch string
	// readers is how many read-only calls follow the last group.
	readers int
	open    []plan.Group

	mu sync.Mutex
	// queued runs ahead of the schedule's frontier: a group passes it on entering the merge queue.
	queued frontier
	// unqueued counts the open groups that have not passed it, and unstarted those that it has released to no job yet.
	unqueued, unstarted int
	// newest is the last commit that entered the queue, or else the start.
	newest string
}

func (e *Engine) newForesight(s *Stored, t target, readers int) *foresight {
	f := &foresight{engine: e, branch: t.branch, readers: readers, newest: t.tip}
	for _, group := range s.Groups {
		if !t.isDone(group.ID) {
			f.open = append(f.open, group)
		}
	}
	var ready []plan.Group
	f.queued, ready = newFrontier(s.Groups, t.progress)
	f.unqueued, f.unstarted = len(f.open), len(ready)
	return f
}

func (f *foresight) builder(commit string) workspace.Checkout {
	return workspace.Checkout{Commit: commit, Branch: f.branch, Builds: true}
}

// begin readies the workspaces of the first agent and the starting check at once, and the others once those are at work.
func (f *foresight) begin() {
	if len(f.open) == 0 {
		return
	}
	e, tip := f.engine, f.newest
	e.pool.PrepareFirst(e.lifetime, f.builder(tip), 2)
	f.onceAgentsWork(func() {
		e.pool.Warm(e.lifetime, f.builder(tip), min(e.Settings.Jobs, width(f.open)))
		e.pool.Warm(e.lifetime, workspace.Checkout{Commit: tip}, f.readers)
	})
}

// onceAgentsWork leaves the processor to those that are starting.
func (f *foresight) onceAgentsWork(work func()) {
	f.engine.background.Go(func() {
		select {
		case <-f.engine.lifetime.Done():
		case <-time.After(300 * time.Millisecond):
			work()
		}
	})
}

// follow returns the Job.Queued of a group that starts now.
func (f *foresight) follow(group plan.Group) func(commit string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	pool, ctx := f.engine.pool, f.engine.lifetime
	if f.unstarted--; f.unqueued == 1 && f.readers > 0 {
		f.onceAgentsWork(f.cleanForReaders)
	}
	released := sync.OnceValue(func() int {
		count := len(f.queued.pass(group.ID))
		f.unqueued, f.unstarted = f.unqueued-1, f.unstarted+count
		return count
	})
	return func(commit string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.newest = commit
		if count := released(); f.unqueued == 0 {
			pool.Prepare(ctx, workspace.Checkout{Commit: commit}, f.readers)
		} else {
			// A group that waits only for a job gets this one's.
			pool.Prepare(ctx, f.builder(commit), min(max(count, min(f.unstarted, 1)), f.engine.Settings.Jobs))
		}
	}
}

// cleanForReaders resets idle workspaces while the last agent works, so that its commit is all they lack.
func (f *foresight) cleanForReaders() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unqueued > 0 {
		f.engine.pool.Prepare(f.engine.lifetime, workspace.Checkout{Commit: f.newest}, f.readers)
	}
}
