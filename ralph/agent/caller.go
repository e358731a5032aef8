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
	// Custom maps a name to a shell command, and wins over a built-in name.
	Custom map[string]string
	// Env is the environment in which to look for CLIs, their state and API keys.
	Env []string
	// Idle limits a call's silence, and MaxTime its whole length.
	Idle, MaxTime time.Duration
	// Retries is how often a transient failure is tried again.
	Retries   int
	MaxCalls  int
	MaxTokens int64
	// MaxCost is in US dollars.
	MaxCost float64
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

	mu       sync.Mutex
	started  int
	spent    event.Usage
	finished []event.Call
	accounts map[string]*account
}

// New returns a Caller, and does no I/O.
func New(options Options) *Caller {
	if options.Emit == nil {
		options.Emit = func(event.Event) {}
	}
	c := &Caller{options: options, accounts: map[string]*account{}}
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

// Call runs the request until it has an answer, waiting out transient failures
// and usage limits. An agent that fails gives a *Failure.
func (c *Caller) Call(ctx context.Context, site Site, request Request) (Answer, error) {
	spec, tool, err := c.choose(request.Role, request.Agent)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Agent: spec}
	if tool.interprets {
		request.Prompt = defuse(request.Prompt, site.Dir())
	}
	next := attempt{Request: request, spec: spec, tool: tool, site: site, account: c.account(tool.name)}
	for retries, pauses := 0, 0; ; {
		if length := utf8.RuneCountInString(next.Prompt); tool.maxPrompt > 0 && length > tool.maxPrompt {
			return answer, &Failure{
				Kind: ContextTooLong, Agent: tool.name, next: "split the work, or choose another agent with --cli",
				what: fmt.Sprintf("takes prompts of up to %d characters, and this one has %d", tool.maxPrompt, length),
			}
		}
		if next.id, err = c.admit(ctx, next); err != nil {
			return answer, err
		}
		spent := answer.Usage
		answer, err = c.try(ctx, next)
		answer.Usage = answer.Usage.Plus(spent)
		failure, _ := errors.AsType[*Failure](err)
		switch {
		case failure == nil:
			return answer, err
		case failure.Kind == Transient && retries < c.options.Retries:
			err = c.backOff(ctx, failure, request.Task, retries)
			retries++
		case failure.Kind == UsageLimit:
			err = c.pause(next.account, failure, pauses)
			pauses++
		case failure.Kind == Login:
			c.close(next.account, failure)
		}
		if err != nil {
			return answer, err
		}
		next.Prompt = request.Prompt + keptEdits(request.Role)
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
// for once more, with read's error; a second gives an Unclear *Failure.
func Ask[T any](ctx context.Context, c *Caller, site Site, r Request, read func(text string) (T, error)) (T, Answer, error) {
	var none T
	var spent event.Usage
	for again := false; ; again = true {
		answer, err := c.Call(ctx, site, r)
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
		if again {
			return none, answer, &Failure{Kind: Unclear, Agent: answer.Agent.Name, Detail: fault, Log: answer.log}
		}
		r.Prompt += correction(fault) + keptEdits(r.Role)
	}
}
