package agent

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"git-dex/ralph/event"
)

const (
	// With an unknown reset, the pauses double and so outlast a five-hour window.
	firstPause = 5 * time.Minute
	maxPauses  = 6
	maxPause   = 24 * time.Hour
	// resetMargin covers a reset that is given to the minute, and clock skew.
	resetMargin = time.Minute
	// headStart is the most that calls wait for a CLI that starts alone.
	headStart = 10 * time.Second
)

// account is what all calls to one agent share.
type account struct {
	// pausedUntil and closed are guarded by Caller.mu.
	pausedUntil time.Time
	// closed is the failure that every further call would meet.
	closed *Failure

	billing sync.Once
	used    atomic.Bool
	// up is closed by markUp, once a process has printed or ended.
	up     chan struct{}
	markUp func()
}

func (c *Caller) account(agent string) *account {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts[agent] == nil {
		up := make(chan struct{})
		c.accounts[agent] = &account{up: up, markUp: sync.OnceFunc(func() { close(up) })}
	}
	return c.accounts[agent]
}

// admit waits until a process may start, counts it and returns its id.
func (c *Caller) admit(ctx context.Context, a attempt) (int, error) {
	if a.tool.startsAlone && a.account.used.Swap(true) {
		if err := c.wait(ctx, headStart, a.account.up); err != nil {
			return 0, err
		}
		a.account.markUp()
	}
	for {
		id, pause, err := c.reserve(ctx, a)
		if err != nil {
			a.account.markUp()
		}
		if pause <= 0 {
			return id, err
		}
		// Timers stand still while a laptop sleeps, so look at the clock now and then.
		if err := c.wait(ctx, min(pause, time.Minute), nil); err != nil {
			return 0, err
		}
	}
}

// reserve takes the next id, unless the agent is paused or no call may start.
func (c *Caller) reserve(ctx context.Context, a attempt) (id int, pause time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.stopped(ctx); err != nil {
		return 0, 0, err
	}
	if a.account.closed != nil {
		return 0, 0, a.account.closed
	}
	if limit, key := c.reachedCap(); key != "" {
		return 0, 0, &Failure{
			Kind: Budget, Agent: a.tool.name,
			what: "was not called, because the budget of " + limit + " is spent",
			next: "run the command again to go on, or raise " + key,
		}
	}
	if pause := time.Until(a.account.pausedUntil); pause > 0 {
		return 0, pause, nil
	}
	c.started++
	return c.started, 0, nil
}

func (c *Caller) reachedCap() (limit, key string) {
	switch o := c.options; {
	case o.MaxCalls > 0 && c.started >= o.MaxCalls:
		return fmt.Sprintf("%d call(s)", o.MaxCalls), "dex.maxCalls"
	case o.MaxTokens > 0 && c.spent.Tokens() >= o.MaxTokens:
		return fmt.Sprintf("%d tokens", o.MaxTokens), "dex.maxTokens"
	case o.MaxCost > 0 && c.spent.Cost >= o.MaxCost:
		return fmt.Sprintf("$%g", o.MaxCost), "dex.maxCost"
	}
	return "", ""
}

func (c *Caller) record(call event.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent = c.spent.Plus(call.Usage)
	c.finished = append(c.finished, call)
}

// pause holds back the agent's calls until its usage limit resets. It returns
// the failure if that is not worth waiting for.
func (c *Caller) pause(a *account, failure *Failure, earlierPauses int) error {
	const layout = "Mon 2 Jan 15:04 MST"
	now := time.Now().Round(0)
	if failure.reset.Sub(now) > maxPause {
		failure.what = "has reached its usage limit until " + failure.reset.Local().Format(layout)
	}
	if failure.reset.Sub(now) > maxPause || earlierPauses >= maxPauses {
		c.close(a, failure)
		return failure
	}
	until := failure.reset.Add(resetMargin).Local()
	if !until.After(now) {
		until = now.Add(firstPause << earlierPauses)
	}
	c.mu.Lock()
	news := until.Sub(a.pausedUntil) > resetMargin
	if until.After(a.pausedUntil) {
		a.pausedUntil = until.Round(0)
	}
	c.mu.Unlock()
	if news {
		c.options.Emit.Warnf("%s has reached its usage limit; its calls wait until %s", failure.Agent, until.Format(layout))
	}
	return nil
}

// close makes every further call to the agent fail at once.
func (c *Caller) close(a *account, failure *Failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a.closed = failure
}

// stopped returns the reason that nothing more may start, or nil.
func (c *Caller) stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return context.Cause(c.halted)
}

// wait sleeps for delay, or until sooner is closed or the caller is stopped.
func (c *Caller) wait(ctx context.Context, delay time.Duration, sooner <-chan struct{}) error {
	select {
	case <-time.After(delay):
	case <-sooner:
	case <-ctx.Done():
	case <-c.halted.Done():
	}
	return c.stopped(ctx)
}
