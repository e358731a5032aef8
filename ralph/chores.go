package ralph

import (
	"sync"
	"time"
)

// choreDelay outlasts the landing of groups that end together, and the start of those that follow.
const choreDelay = 300 * time.Millisecond

// chores puts off the bookkeeping of landed groups, so that it takes no processor from the run's next steps.
type chores struct {
	mu      sync.Mutex
	waiting []func()
	working sync.WaitGroup
}

func (c *chores) add(chore func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting = append(c.waiting, chore); len(c.waiting) == 1 {
		time.AfterFunc(choreDelay, c.start)
	}
}

// start has all that waits done now, in the background.
func (c *chores) start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := c.waiting
	if c.waiting = nil; len(due) == 0 {
		return
	}
	c.working.Go(func() {
		for _, chore := range due {
			chore()
		}
	})
}

// finish returns when no chore is left.
func (c *chores) finish() {
	c.start()
	c.working.Wait()
}
