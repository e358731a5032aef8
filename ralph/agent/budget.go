package agent

import (
	"fmt"
	"math"

	"git-dex/ralph/event"
)

const (
	// caution is how many times dearer than the mean a call is taken to be, where too low a guess does harm.
	caution  = 4
	rounding = 1e-9
)

// callKind groups the calls that cost about the same.
type callKind struct {
	agent string
	role  Role
}

// budget holds a run to its caps. It is guarded by Caller.mu.
type budget struct {
	spent   event.Usage
	running map[*tab]bool
	prices  map[callKind]price
	// settled is closed, and replaced, when a call ends.
	settled chan struct{}
}

// tab is one process's part in the budget.
type tab struct {
	callKind
	// rationed says that the CLI must be told what it may cost, and alone that it waits for all that is left.
	rationed, alone bool
	// ration is in US dollars, and zero for none. It is partial if the cap had more left.
	ration  float64
	partial bool
	// used is what the process has reported so far.
	used event.Usage
}

// price sums the calls of a kind that gave an answer.
type price struct {
	total event.Usage
	calls int
}

// ceiling is a cap on one measure of usage.
type ceiling struct {
	most      float64
	of        func(event.Usage) float64
	text, key string
	isCost    bool
}

func (o Options) ceilings() []ceiling {
	var set []ceiling
	if o.MaxTokens > 0 {
		tokens := func(u event.Usage) float64 { return float64(u.Tokens()) }
		set = append(set, ceiling{float64(o.MaxTokens), tokens, fmt.Sprintf("%d tokens", o.MaxTokens), "dex.maxTokens", false})
	}
	if o.MaxCost > 0 {
		set = append(set, o.costCeiling())
	}
	return set
}

func (o Options) costCeiling() ceiling {
	return ceiling{o.MaxCost, func(u event.Usage) float64 { return u.Cost }, fmt.Sprintf("$%g", o.MaxCost), "dex.maxCost", true}
}

func newBudget() budget {
	return budget{running: map[*tab]bool{}, prices: map[callKind]price{}, settled: make(chan struct{})}
}

// estimate is the mean of a kind's calls if that is known, and infinite for an agent that has never answered.
func (b *budget) estimate(kind callKind, limit ceiling) (amount float64, known bool) {
	if p, seen := b.prices[kind]; seen {
		return limit.of(p.total) / float64(p.calls), true
	}
	amount = math.Inf(1)
	for other, p := range b.prices {
		if guess := caution * limit.of(p.total) / float64(p.calls); other.agent == kind.agent && (!known || guess > amount) {
			amount, known = guess, true
		}
	}
	return amount, false
}

// claimed is how much of a cap the running calls are expected to take.
func (b *budget) claimed(limit ceiling) (sum float64) {
	for t := range b.running {
		if limit.isCost && t.rationed {
			sum += t.ration
		} else {
			expected, _ := b.estimate(t.callKind, limit)
			sum += max(expected, limit.of(t.used))
		}
	}
	return sum
}

// afford says whether a call must wait for the running ones to end, or why it may not start at all.
// Otherwise it has set the call's ration. The rations of running calls never add up to more than is left.
func (b *budget) afford(t *tab, ceilings []ceiling) (hold bool, refusal *Failure) {
	for _, limit := range ceilings {
		left := limit.most - limit.of(b.spent)
		if left < rounding {
			return false, overBudget(t.agent, limit.text+" is spent", limit.key)
		}
		need, known := b.estimate(t.callKind, limit)
		if known && need > left+rounding && len(b.running) == 0 {
			return false, overBudget(t.agent, limit.text+" has too little left for another "+string(t.role)+" call", limit.key)
		}
		free := left - b.claimed(limit)
		if limit.isCost && t.rationed {
			if t.alone {
				need = math.Inf(1)
			} else if known {
				need *= caution
			}
			t.ration = min(free, max(need, free/caution))
			t.partial = t.ration < left
		}
		hold = hold || len(b.running) > 0 && (need > free+rounding || free < rounding)
	}
	return hold, nil
}

// reached returns the cap that finished and running calls have used up between them, if any.
func (b *budget) reached(ceilings []ceiling) (ceiling, bool) {
	total := b.spent
	for t := range b.running {
		total = total.Plus(t.used)
	}
	for _, limit := range ceilings {
		if limit.most-limit.of(total) < rounding {
			return limit, true
		}
	}
	return ceiling{}, false
}

func (b *budget) settle(t *tab, call event.Call) {
	delete(b.running, t)
	if b.spent = b.spent.Plus(call.Usage); call.Failure == "" {
		b.prices[t.callKind] = price{b.prices[t.callKind].total.Plus(call.Usage), b.prices[t.callKind].calls + 1}
	}
	close(b.settled)
	b.settled = make(chan struct{})
}

// meter notes what a running process has used, and returns a failure if it may not go on.
func (c *Caller) meter(t *tab, used event.Usage) *Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.used = used
	if limit, reached := c.budget.reached(c.options.ceilings()); reached {
		return limit.stopped(t.role)
	}
	return nil
}

func overBudget(agent, state, key string) *Failure {
	return &Failure{
		Kind: Budget, Agent: agent,
		what: "was not called, because the budget of " + state,
		next: "run the command again to go on, or raise " + key,
	}
}

// stopped is the failure of a call that the cap has cut short.
func (limit ceiling) stopped(role Role) *Failure {
	next := "run the command again to go on from its edits, or raise " + limit.key
	if !role.Writes() {
		next = "raise " + limit.key + " and run the command again, which starts this call afresh"
	}
	return &Failure{Kind: Budget, what: "was stopped, because the budget of " + limit.text + " is spent", next: next}
}
