// Package agent is the one way to call a coding agent. It holds a small
// adapter for each CLI, and the retries, limits and usage that they share.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// Options configure a Caller. A limit or cap of zero is none.
type Options struct {
	// Default is the agent of a role that has none; if empty, the first installed.
	Default string
	Roles   map[Role]string
	// Fallback lists the agents that take over from one that is at its usage limit or keeps failing.
	Fallback []string
	// Chosen, unless nil, lists the agents that the user named. Caller.Chosen says which others may be called.
	Chosen []string
	// Custom maps a name to a shell command, and wins over a built-in name.
	Custom map[string]string
	// Env is the environment in which to look for CLIs, their state and API keys.
	Env []string
	// Box, if set, is asked for the CLIs instead.
	Box *Box
	// Idle limits a call's silence, and MaxTime its whole length.
	Idle, MaxTime time.Duration
	// Retries is how often a transient failure is tried again.
	Retries   int
	MaxCalls  int
	MaxTokens int64
	// MaxCost is in US dollars.
	MaxCost float64
	// Equipment, unless nil, is given to every call.
	Equipment Equipment
	// LogDir gets each call's prompt and output, and is made if missing.
	LogDir string
	Emit   event.Sink
}

// Site is the workspace in which a call runs.
type Site interface {
	// Run fills in the command's Dir and Temp, and the site's own writable paths.
	Run(ctx context.Context, command place.Command) (int, error)
	Dir() string
	// Confined reports whether Run enforces a command's Access.
	Confined() bool
	// PutFile writes a file directly into the site's private temp directory.
	PutFile(ctx context.Context, name string, content []byte) (path string, err error)
}

// Request is one question or job for an agent.
type Request struct {
	Role Role
	// Agent, if set, wins over the role's agent.
	Agent  string
	Prompt string
	// Plan, Task and Reviewer become DEX_PLAN, DEX_TASK and DEX_REVIEWER.
	Plan, Task, Reviewer string
	// Findings is JSON for the file that DEX_FINDINGS names.
	Findings []byte
}

// Answer is what an agent said. Agent and Usage are set after a failure too.
type Answer struct {
	Text  string
	Agent Spec
	// Usage covers every attempt.
	Usage event.Usage

	log string
}

// Caller makes the calls of one run, and is safe for concurrent use.
type Caller struct {
	options  Options
	halted   context.Context
	halt     context.CancelCauseFunc
	logFault sync.Once

	*commons
	// These are guarded by mu too.
	lastID   int
	allowed  []string
	finished []event.Call
}

// commons is what Callers that have joined share.
type commons struct {
	mu       sync.Mutex
	started  int
	budget   budget
	benched  map[Spec]time.Time
	accounts map[string]*account
}

// Join puts a Caller that is still unused under another's budget and usage limits.
func (c *Caller) Join(other *Caller) { c.commons = other.commons }

// New returns a Caller, and does no I/O.
func New(options Options) *Caller {
	if options.Emit == nil {
		options.Emit = func(event.Event) {}
	}
	c := &Caller{options: options, commons: &commons{accounts: map[string]*account{}, benched: map[Spec]time.Time{}, budget: newBudget()}}
	c.halted, c.halt = context.WithCancelCause(context.Background())
	return c
}

// Halt makes every call and retry that has not started return cause. Running
// processes finish.
func (c *Caller) Halt(cause error) { c.halt(cause) }

// Calls returns the calls that have finished, in the order of their ids.
func (c *Caller) Calls() []event.Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(slices.Values(c.finished), func(a, b event.Call) int { return a.ID - b.ID })
}

// Call runs the request until it has an answer, waiting out transient failures and
// usage limits, or handing it to a fallback. If all fail, it gives the first agent's *Failure.
func (c *Caller) Call(ctx context.Context, site Site, request Request) (Answer, error) {
	all, err := c.candidates(request)
	if err != nil {
		return Answer{}, err
	}
	return c.callAmong(ctx, site, request, all)
}

func (c *Caller) callAmong(ctx context.Context, site Site, request Request, all []*candidate) (Answer, error) {
	answer, kept, alone := Answer{Agent: all[0].spec}, "", false
	for {
		if err := c.stopped(ctx); err != nil {
			return answer, err
		}
		who := c.pick(all)
		if who == nil {
			return answer, c.failureOf(request, all[0].out)
		}
		next := attempt{Request: request, spec: who.spec, tool: who.tool, site: site, account: who.account}
		next.tab = &tab{callKind: callKind{who.spec.String(), request.Role}, rationed: who.tool.rationed, alone: alone}
		if c.options.Equipment != nil {
			next.Prompt += c.options.Equipment.Briefing(request.Role)
		}
		if who.tool.interprets {
			next.Prompt = defuseAt(site, next.Prompt)
		}
		next.Prompt += kept
		if length := utf8.RuneCountInString(next.Prompt); who.tool.maxPrompt > 0 && length > who.tool.maxPrompt {
			c.retire(all, who, &Failure{
				Kind: ContextTooLong, Agent: who.tool.name, next: "split the work, or choose another agent with --cli",
				what: fmt.Sprintf("takes prompts of up to %d characters, and this one has %d", who.tool.maxPrompt, length),
			})
			continue
		}
		var err error
		if next.id, err = c.admit(ctx, next, func() bool { return c.pick(all) == who }); errors.Is(err, errPassedOver) {
			continue
		} else if err != nil {
			return answer, err
		}
		spent := answer.Usage
		answer, err = c.try(ctx, next)
		answer.Usage, kept = answer.Usage.Plus(spent), keptEdits(request.Role)
		failure, _ := errors.AsType[*Failure](err)
		switch {
		case failure != nil && failure.early:
			alone = true
			c.options.Emit(event.Event{Kind: event.Warning, Task: request.Task,
				Text: fmt.Sprintf("%s has used its share of the budget, $%.2f; it is called again alone, with what is left", who.spec, next.tab.ration)})
		case failure == nil || failure.Kind == Timeout || failure.Kind == Budget:
			return answer, err
		case failure.Kind == Transient && who.retries < c.options.Retries:
			if err := c.backOff(ctx, failure, request.Task, who.retries); err != nil {
				return answer, err
			}
			who.retries++
		case failure.Kind == UsageLimit && c.pause(all, who, failure):
		default:
			if failure.Kind == Login || failure.Kind == UsageLimit {
				c.close(who.account, failure)
			}
			c.retire(all, who, failure)
			if c.pick(all) == nil {
				return answer, c.failureOf(request, all[0].out)
			}
		}
	}
}

// backOff waits for about a second, twice as long for each earlier retry.
func (c *Caller) backOff(ctx context.Context, failure *Failure, task string, retries int) error {
	if err := c.stopped(ctx); err != nil {
		return err
	}
	delay := time.Second << min(retries, 6)
	delay += rand.N(delay / 4)
	c.options.Emit(event.Event{Kind: event.Warning, Task: task, Text: fmt.Sprintf("%s %s; retry %d of %d in %s",
		failure.Agent, cmp.Or(failure.what, "failed"), retries+1, c.options.Retries, delay.Round(time.Second))})
	return c.wait(ctx, delay, nil)
}

// Ask is Call for an answer that must be read. One that read rejects is asked
// for once more, with read's error; a second is an Unclear *Failure of that agent.
func Ask[T any](ctx context.Context, c *Caller, site Site, r Request, read func(text string) (T, error)) (T, Answer, error) {
	var none T
	all, err := c.candidates(r)
	if err != nil {
		return none, Answer{}, err
	}
	var spent event.Usage
	prompt, corrected := r.Prompt, map[Spec]bool{}
	for {
		answer, err := c.callAmong(ctx, site, r, all)
		spent = spent.Plus(answer.Usage)
		answer.Usage = spent
		if err != nil {
			return none, answer, err
		}
		value, err := read(answer.Text)
		if err == nil {
			return value, answer, nil
		}
		fault := oneLine(err.Error(), maxDetail)
		if !corrected[answer.Agent] {
			corrected[answer.Agent], r.Prompt = true, prompt+correction(fault)+keptEdits(r.Role)
			for _, who := range all {
				who.retries = 0
			}
			continue
		}
		unclear := all[slices.IndexFunc(all, func(who *candidate) bool { return who.spec == answer.Agent })]
		c.retire(all, unclear, &Failure{Kind: Unclear, Agent: answer.Agent.Name, Detail: fault, Log: answer.log})
		if r.Prompt = prompt + keptEdits(r.Role); c.pick(all) == nil {
			return none, answer, c.failureOf(r, all[0].out)
		}
	}
}
