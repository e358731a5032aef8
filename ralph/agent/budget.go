package agent

import (
	"fmt"
	"math"

	"git-dex/ralph/event"
)

// caution is how many times dearer than an agent's other calls its first in a new role is taken to be.
const caution = 4

// callKind groups the calls that cost about the same.
type callKind struct{ agent, role string }

// budget holds a run to its caps. A call's price is known only when it ends, so
// each running call counts as the mean of its kind. It is guarded by Caller.mu.
type budget struct {
	spent   event.Usage
	running map[callKind]int
	prices  map[callKind]price
	// settled is closed, and replaced, when a call ends.
	settled chan struct{}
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
}

func (o Options) ceilings() []ceiling {
	var set []ceiling
	if o.MaxTokens > 0 {
		tokens := func(u event.Usage) float64 { return float64(u.Tokens()) }
		set = append(set, ceiling{float64(o.MaxTokens), tokens, fmt.Sprintf("%d tokens", o.MaxTokens), "dex.maxTokens"})
	}
	if o.MaxCost > 0 {
		set = append(set, ceiling{o.MaxCost, func(u event.Usage) float64 { return u.Cost }, fmt.Sprintf("$%g", o.MaxCost), "dex.maxCost"})
	}
	return set
}

func newBudget() budget {
	return budget{running: map[callKind]int{}, prices: map[callKind]price{}, settled: make(chan struct{})}
}

// estimate is infinite for an agent that has never answered.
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

// afford says whether a call must wait for the running ones to end, or why it may not start at all.
func (b *budget) afford(kind callKind, ceilings []ceiling) (hold bool, refusal *Failure) {
	const rounding = 1e-9
	for _, limit := range ceilings {
		left := limit.most - limit.of(b.spent)
		if left < rounding {
			return false, overBudget(kind.agent, limit.text+" is spent", limit.key)
		}
		need, known := b.estimate(kind, limit)
		for other, count := range b.running {
			amount, _ := b.estimate(other, limit)
			need += amount * float64(count)
		}
		switch {
		case need <= left+rounding:
		case len(b.running) > 0:
			hold = true
		case known:
			return false, overBudget(kind.agent, limit.text+" has too little left for another "+kind.role+" call", limit.key)
		}
	}
	return hold, nil
}

func (b *budget) settle(call event.Call) {
	kind := callKind{call.Agent, call.Role}
	if b.running[kind]--; b.running[kind] <= 0 {
		delete(b.running, kind)
	}
	if b.spent = b.spent.Plus(call.Usage); call.Failure == "" {
		b.prices[kind] = price{b.prices[kind].total.Plus(call.Usage), b.prices[kind].calls + 1}
	}
	close(b.settled)
	b.settled = make(chan struct{})
}

func overBudget(agent, state, key string) *Failure {
	return &Failure{
		Kind: Budget, Agent: agent,
		what: "was not called, because the budget of " + state,
		next: "run the command again to go on, or raise " + key,
	}
}
