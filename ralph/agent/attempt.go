package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
	"git-dex/ralph/place/box"
)

// The most bytes of a tool's name and input, of one message and of an error.
const (
	maxActivity = 120
	maxSaid     = 16 << 10
	maxDetail   = 500
)

// attempt is one process of a call.
type attempt struct {
	Request
	id      int
	spec    Spec
	tool    *cli
	site    Site
	account *account
	tab     *tab
}

// try runs an admitted attempt, and accounts for it however it ends.
func (c *Caller) try(ctx context.Context, a attempt) (Answer, error) {
	defer a.account.markUp()
	a.account.billing.Do(func() { c.noteBilling(a.tool) })
	call := event.Call{ID: a.id, Role: string(a.Role), Agent: a.spec.String(), Task: a.Task, Reviewer: a.Reviewer}
	emit := func(kind event.Kind, text string) {
		c.options.Emit(event.Event{Kind: kind, Task: a.Task, Text: text, Call: new(call)})
	}
	started := time.Now()
	emit(event.CallStarted, "")

	if c.options.Equipment != nil {
		a.site = equipped{a.site, c.options.Equipment, call}
	}
	log := c.openLog(a)
	heard := &report{role: a.Role, prompt: a.Prompt, emit: emit, meter: func(used event.Usage) *Failure { return c.meter(a.tab, used) }}
	err := c.run(ctx, a, heard, log)
	c.closeLog(log)

	answer := Answer{Agent: a.spec, Usage: heard.usage, log: log.path}
	switch failure, failed := errors.AsType[*Failure](err); {
	case err == nil:
		answer.Text = cutEcho(heard.answer, a.Prompt)
	case ctx.Err() != nil:
		call.Failure = "interrupted"
	case failed:
		call.Failure = string(failure.Kind)
		if failure.Kind == Budget && failure.what == "" && a.tab.ration > 0 { // The CLI stopped itself.
			*failure = *c.options.costCeiling().stopped(a.Role)
			failure.early = a.tab.partial
		}
		c.explain(failure, a.tool, log.path)
	default:
		call.Failure = "not-run"
	}
	call.Seconds, call.Usage = time.Since(started).Seconds(), heard.usage
	c.record(a.tab, call)
	emit(event.CallFinished, "")
	return answer, err
}

func (c *Caller) noteBilling(tool *cli) {
	env := environment(c.options.Env)
	if key := env.firstSet(tool.keys); key != "" {
		c.options.Emit.Notef("%s is set, so %s bills that API key and not a subscription", key, tool.name)
	} else if key := env.firstSet(tool.spareKeys); key != "" {
		c.options.Emit.Notef("%s is set, so %s may bill that API key unless it is logged in", key, tool.name)
	}
}

// explain adds to a failure what its adapter did not know.
func (c *Caller) explain(failure *Failure, tool *cli, log string) {
	failure.Agent, failure.Log, failure.Detail = tool.name, log, oneLine(failure.Detail, maxDetail)
	if failure.Kind != Login {
		return
	}
	failure.next = "run `" + tool.login + "`"
	if key := environment(c.options.Env).firstSet(tool.keys); key != "" {
		failure.next = "correct " + key + ", or unset it and " + failure.next
	}
}

// command returns the attempt's process, without its output.
func (c *Caller) command(ctx context.Context, a attempt) (place.Command, error) {
	how := launch{Spec: a.spec, writes: a.Role.Writes(), watched: a.Role == Chat, confined: a.site.Confined(), dir: a.site.Dir(), prompt: a.Prompt, env: c.options.Env, ration: a.tab.ration}
	if how.far = distant(a.site); how.far != nil {
		if err := how.far.Share(ctx, a.Prompt); err != nil {
			return place.Command{}, err
		}
	}
	if a.tool.needsTemp {
		probe, err := a.site.PutFile(ctx, ".dex", nil)
		if err != nil {
			return place.Command{}, fmt.Errorf("find the temp directory: %w", err)
		}
		how.temp = filepath.Dir(probe)
	}
	if a.tool.file != nil {
		name, content := a.tool.file(how)
		var err error
		if how.file, err = a.site.PutFile(ctx, fmt.Sprintf("%d-%s", a.id, name), []byte(content)); err != nil {
			return place.Command{}, fmt.Errorf("write %s for %s: %w", name, a.tool.name, err)
		}
	}
	var findings string
	if a.Findings != nil {
		var err error
		if findings, err = a.site.PutFile(ctx, fmt.Sprintf("findings-%d.json", a.id), a.Findings); err != nil {
			return place.Command{}, fmt.Errorf("write the findings: %w", err)
		}
	}
	var env []string
	for _, tool := range builtIn() {
		env = append(env, tool.nesting...)
	}
	env = append(env, setting("DEX_ROLE", string(a.Role)), setting("DEX_PLAN", a.Plan), setting("DEX_TASK", a.Task),
		setting("DEX_REVIEWER", a.Reviewer), setting("DEX_FINDINGS", findings))
	command := a.tool.command(how)
	command.Env = append(env, command.Env...)
	if command.Stdin == nil {
		command.Stdin = strings.NewReader(a.Prompt)
	}
	return command, nil
}

// setting is an entry of place.Command.Env, which for no value removes an inherited one.
func setting(key, value string) string {
	if value == "" {
		return key
	}
	return key + "=" + value
}

// run starts the process and watches it. It returns nil if heard holds an answer.
func (c *Caller) run(parent context.Context, a attempt, heard *report, log io.Writer) error {
	command, err := c.command(parent, a)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	heard.stop, heard.stopped = stop, ctx.Done()
	const forever = time.Duration(1<<63 - 1)
	idle, maxTime := cmp.Or(c.options.Idle, forever), cmp.Or(c.options.MaxTime, forever)
	silence := time.AfterFunc(idle, func() {
		stop(&Failure{Kind: Transient, what: "printed nothing for " + idle.String(), next: "run the command again, with a longer --timeout if it needs one"})
	})
	defer silence.Stop()
	deadline := time.AfterFunc(maxTime, func() { stop(&Failure{Kind: Timeout, what: "was still running after " + maxTime.String()}) })
	defer deadline.Stop()

	var mu sync.Mutex
	watched := func(out io.Writer) io.Writer {
		return writerFunc(func(p []byte) (int, error) {
			mu.Lock()
			defer mu.Unlock()
			silence.Reset(idle)
			return io.MultiWriter(log, out).Write(p)
		})
	}
	stdout, stderr := a.tool.listen(heard), &tail{limit: maxDetail}
	command.Stderr = watched(stderr)
	command.Stdout = watched(writerFunc(func(p []byte) (int, error) {
		a.account.markUp()
		return stdout.Write(p)
	}))

	code, err := a.site.Run(ctx, command)
	if err != nil {
		code = -1
	}
	mu.Lock()
	defer mu.Unlock()
	stdout.end(code)
	switch {
	case heard.answered:
		// Even if the CLI then hung or was interrupted: the answer is paid for.
		return nil
	case parent.Err() != nil:
		return context.Cause(parent)
	case errors.Is(err, box.ErrLost):
		// What the CLI said as its machine went down is not held against it.
		return err
	case heard.overdrawn != nil:
		return heard.overdrawn
	case heard.failure == nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case heard.failure == nil && err != nil:
		return fmt.Errorf("run %s: %w", a.tool.name, err)
	case heard.failure == nil && a.tool.diagnose != nil:
		heard.failure = a.tool.diagnose(stderr.String())
	}
	failure := cmp.Or(heard.failure, exitFailure(code))
	failure.Detail = cmp.Or(failure.Detail, strings.ToValidUTF8(stderr.String(), ""))
	return failure
}

// exitFailure describes a process that ended with neither an answer nor an error event.
func exitFailure(code int) *Failure {
	const notExecutable, notFound = 126, 127
	if code == notExecutable || code == notFound {
		return &Failure{Kind: Refused, what: fmt.Sprintf("could not be run (exit %d)", code), next: "check its command with `git dex doctor`"}
	}
	return &Failure{Kind: Transient, what: fmt.Sprintf("ended without an answer (exit %d)", code)}
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }
