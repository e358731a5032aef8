package agent

import (
	"context"
	"errors"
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

// errPassedOver means that a call is no longer for the agent that it waited for.
var errPassedOver = errors.New("another agent is to take the call")

// admit waits until a process may start, counts it and returns its id.
func (c *Caller) admit(ctx context.Context, a attempt, stillWanted func() bool) (id int, err error) {
	if a.tool.startsAlone && a.account.used.Swap(true) {
		if err := c.wait(ctx, headStart, a.account.up); err != nil {
			return 0, err
		}
		a.account.markUp()
	}
	for stillWanted() {
		turn, err := c.reserve(ctx, a)
		if err != nil {
			a.account.markUp()
		}
		if turn.pause <= 0 {
			return turn.id, err
		}
		if !stillWanted() {
			break
		}
		// Timers stand still while a laptop sleeps, so look at the clock now and then.
		if err := c.wait(ctx, min(turn.pause, time.Minute), turn.sooner); err != nil {
			return 0, err
		}
	}
	return 0, errPassedOver
}

// ticket is a call's id, or else how long it must wait unless sooner is closed.
type ticket struct {
	id     int
	pause  time.Duration
	sooner <-chan struct{}
}

// reserve takes the next id, unless the call must wait or may not start.
func (c *Caller) reserve(ctx context.Context, a attempt) (ticket, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.stopped(ctx); err != nil {
		return ticket{}, err
	}
	if a.account.closed != nil {
		return ticket{}, errPassedOver
	}
	if most := c.options.MaxCalls; most > 0 && c.started >= most {
		return ticket{}, overBudget(a.tool.name, fmt.Sprintf("%d call(s) is spent", most), "dex.maxCalls")
	}
	if hold, refusal := c.budget.afford(a.tab, c.options.ceilings()); refusal != nil {
		return ticket{}, refusal
	} else if hold {
		return ticket{pause: time.Minute, sooner: c.budget.settled}, nil
	}
	if pause := time.Until(a.account.pausedUntil); pause > 0 {
		return ticket{pause: pause}, nil
	}
	c.started++
	c.lastID++
	c.budget.running[a.tab] = true
	return ticket{id: c.lastID}, nil
}

func (c *Caller) record(t *tab, call event.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget.settle(t, call)
	c.finished = append(c.finished, call)
}

// pause holds back the agent's calls until its usage limit resets, if that is worth waiting for.
func (c *Caller) pause(all []*candidate, who *candidate, failure *Failure) (worthIt bool) {
	const layout = "Mon 2 Jan 15:04 MST"
	now := time.Now().Round(0)
	if failure.reset.Sub(now) > maxPause {
		failure.what = "has reached its usage limit until " + failure.reset.Local().Format(layout)
		return false
	}
	if who.pauses >= maxPauses {
		return false
	}
	until := failure.reset.Add(resetMargin).Local()
	if !until.After(now) {
		until = now.Add(firstPause << who.pauses)
	}
	who.pauses++
	c.mu.Lock()
	news := until.Sub(who.account.pausedUntil) > resetMargin
	if until.After(who.account.pausedUntil) {
		who.account.pausedUntil = until.Round(0)
	}
	c.mu.Unlock()
	if next := c.pick(all); news && next != nil && next.account != who.account {
		c.options.Emit.Warnf("%s has reached its usage limit until %s; %s takes over", failure.Agent, until.Format(layout), next.spec)
	} else if news {
		c.options.Emit.Warnf("%s has reached its usage limit; its calls wait until %s", failure.Agent, until.Format(layout))
	}
	return true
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
