package agent

import (
	"cmp"
	"slices"
	"time"
)

// benchTime is how long an agent that kept failing is passed over, so that each call need not find that out again.
const benchTime = 10 * time.Minute

// candidate is an agent that may take a call, and how it has fared in that call.
type candidate struct {
	spec            Spec
	tool            *cli
	account         *account
	retries, pauses int
	// out is the failure with which it gave the call up.
	out *Failure
}

// candidates lists the request's agent, then those that may take over.
func (c *Caller) candidates(request Request) ([]*candidate, error) {
	wanted := []string{request.Agent}
	if request.Role != Debate { // A stand-in could end up debating itself.
		wanted = append(wanted, c.options.Fallback...)
	}
	var all []*candidate
	for _, text := range wanted {
		spec, tool, err := c.choose(request.Role, text)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(other *candidate) bool { return other.spec == spec }) {
			all = append(all, &candidate{spec: spec, tool: tool, account: c.account(tool.name)})
		}
	}
	return all, nil
}

// pick returns the first candidate that can work now, else the one that can soonest. It is nil once all are out.
func (c *Caller) pick(all []*candidate) *candidate {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	var left []*candidate
	for _, next := range all {
		if next.out = cmp.Or(next.out, next.account.closed); next.out == nil {
			left = append(left, next)
		}
	}
	if len(left) == 0 {
		return nil
	}
	delay := func(next *candidate) time.Duration {
		if pause := next.account.pausedUntil.Sub(now); pause > 0 {
			return pause
		} else if c.benched[next.spec].After(now) {
			return 1
		}
		return 0
	}
	return slices.MinFunc(left, func(a, b *candidate) int { return cmp.Compare(delay(a), delay(b)) })
}

// retire takes a candidate out of a call, and says who goes on with it.
func (c *Caller) retire(all []*candidate, failed *candidate, failure *Failure) {
	failed.out = failure
	if failure.Kind != ContextTooLong { // That is the request's fault.
		c.mu.Lock()
		c.benched[failed.spec] = time.Now().Add(benchTime)
		c.mu.Unlock()
	}
	what, _ := failure.Kind.words()
	if next := c.pick(all); next != nil {
		c.options.Emit.Warnf("%s %s; %s takes over", failed.spec, cmp.Or(failure.what, what), next.spec)
	} else if failed != all[0] { // The call's error is the first agent's.
		c.options.Emit.Warnf("The fallback %s", failure.Brief())
	}
}
