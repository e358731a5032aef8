package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// inBubble runs a subtest on a simulated clock.
func inBubble(t *testing.T, name string, test func(t *testing.T, elapsed func() time.Duration)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			test(t, func() time.Duration { return time.Since(start) })
		})
	})
}

func after(delay time.Duration, play step) step {
	return func(ctx context.Context, command place.Command) (int, error) {
		time.Sleep(delay)
		return play(ctx, command)
	}
}

func limitedFor(t *testing.T, wait time.Duration) step {
	t.Helper()
	reset := strconv.FormatInt(time.Now().Add(wait).Unix(), 10)
	return prints(strings.ReplaceAll(captured(t, "claude-limit-subscription"), "1798920048", reset), 1)
}

func TestRetries(t *testing.T) {
	inBubble(t, "back off and add up", func(t *testing.T, elapsed func() time.Duration) {
		empty := prints(captured(t, "codex-empty"), 0)
		r := newRig(t, Options{Retries: 4}, empty, empty, empty, prints(captured(t, "codex-success"), 0))
		answer, err := r.call("codex")
		equal(t, "error", err, nil)
		equal(t, "output tokens", answer.Usage.Output, 50)
		equal(t, "waited 1, 2 and 4 s with jitter", elapsed() >= 7*time.Second && elapsed() < 9*time.Second, true)
		equal(t, "first prompt", r.prompts[0], "Do the work.")
		equal(t, "notes of kept edits", strings.Count(r.prompts[3], "still in this directory"), 1)
	})
	inBubble(t, "run out", func(t *testing.T, _ func() time.Duration) {
		r := newRig(t, Options{Retries: 2}, func(_ context.Context, command place.Command) (int, error) {
			_, err := io.WriteString(command.Stderr, "\x1b[31mSECRET\n")
			return 3, err
		})
		_, err := r.Call(t.Context(), r, Request{Role: Review, Agent: "mine", Prompt: "Look."})
		failure, _ := errors.AsType[*Failure](err)
		equal(t, "kind", failure.Kind, Transient)
		equal(t, "prompts", strings.Join(r.prompts, ""), "Look.Look.Look.")
		equal(t, "detail", failure.Detail, "[31mSECRET")
		equal(t, "leak", strings.Contains(fmt.Sprint(failure.Brief(), r.Calls(), r.texts(event.Warning)), "SECRET"), false)
		equal(t, "fatal", Fatal(err), false)
	})
	inBubble(t, "not for a missing command", func(t *testing.T, _ func() time.Duration) {
		r := newRig(t, Options{Retries: 2}, prints("", 127))
		_, err := r.call("mine")
		equal(t, "kind", kindOf(err), Refused)
		equal(t, "calls", len(r.Calls()), 1)
	})
}

func TestEndingACall(t *testing.T) {
	inBubble(t, "idle is retried", func(t *testing.T, elapsed func() time.Duration) {
		answer, err := newRig(t, Options{Idle: time.Minute, Retries: 1}, after(time.Second*30, hangs("half")), prints("", 0)).call("mine")
		equal(t, "error", err, nil)
		equal(t, "answer", answer.Text, "")
		equal(t, "time", elapsed().Truncate(time.Second), 91*time.Second)
	})
	inBubble(t, "max time is not", func(t *testing.T, elapsed func() time.Duration) {
		_, err := newRig(t, Options{MaxTime: time.Hour, Retries: 1}, hangs("half")).call("mine")
		equal(t, "kind", kindOf(err), Timeout)
		equal(t, "time", elapsed(), time.Hour)
	})
	inBubble(t, "a final event outlives a hang", func(t *testing.T, _ func() time.Duration) {
		answer, _ := newRig(t, Options{Idle: time.Minute}, hangs(captured(t, "codex-success"))).call("codex")
		equal(t, "answer", answer.Text, "rc=0 bytes=30")
	})
	inBubble(t, "opencode in a loop", func(t *testing.T, elapsed func() time.Duration) {
		_, err := newRig(t, Options{Idle: time.Minute}, hangs(strings.Repeat(captured(t, "opencode-cut"), 3))).call("opencode")
		equal(t, "kind", kindOf(err), Transient)
		equal(t, "time", elapsed(), 0)
	})
	inBubble(t, "an interrupt keeps the usage so far", func(t *testing.T, _ func() time.Duration) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		stream, _, _ := strings.Cut(captured(t, "claude-success"), `{"duration_api_ms"`)
		r := newRig(t, Options{Retries: 3}, hangs(stream))
		answer, err := r.Call(ctx, r, Request{Role: Task})
		equal(t, "error", err, context.DeadlineExceeded)
		equal(t, "input tokens", answer.Usage.Input, 200)
		equal(t, "failure", r.Calls()[0].Failure, "interrupted")
	})
}

func TestLogin(t *testing.T) {
	for agent, login := range map[string]string{"claude": "claude auth login", "codex": "codex login"} {
		stream := captured(t, agent+"-401")
		inBubble(t, agent+" stops at once", func(t *testing.T, elapsed func() time.Duration) {
			r := newRig(t, Options{Idle: time.Hour, Retries: 4}, hangs(stream))
			for range 2 {
				_, err := r.call(agent)
				equal(t, "fatal, and names the login", Fatal(err) && strings.Contains(err.Error(), login), true)
			}
			equal(t, "time", elapsed(), 0)
			equal(t, "calls", len(r.Calls()), 1)
		})
		inBubble(t, agent+" may renew a token", func(t *testing.T, _ func() time.Duration) {
			retry := strings.SplitAfter(stream, "\n")[2]
			r := newRig(t, Options{}, func(ctx context.Context, command place.Command) (int, error) {
				_, _ = io.WriteString(command.Stdout, retry)
				if ctx.Err() != nil {
					return 0, ctx.Err()
				}
				return prints(captured(t, agent+"-success"), 0)(ctx, command)
			})
			_, err := r.call(agent)
			equal(t, "error", err, nil)
		})
	}
}

func TestUsageLimit(t *testing.T) {
	inBubble(t, "pauses that agent alone", func(t *testing.T, elapsed func() time.Duration) {
		r := newRig(t, Options{}, limitedFor(t, time.Hour), prints(captured(t, "claude-success"), 0))
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() {
				_, err := r.call("claude")
				equal(t, "error", err, nil)
				equal(t, "time", elapsed(), time.Hour+resetMargin)
			})
			synctest.Wait()
		}
		_, _ = r.call("mine")
		equal(t, "another agent's wait", elapsed(), 0)
		calls.Wait()
		equal(t, "calls", len(r.Calls()), 5)
		equal(t, "warnings", len(r.texts(event.Warning)), 1)
		equal(t, "notes of kept edits", strings.Count(strings.Join(r.prompts, ""), "still in this directory"), 1)
	})
	inBubble(t, "gives up in the end", func(t *testing.T, elapsed func() time.Duration) {
		_, err := newRig(t, Options{}, prints(captured(t, "claude-limit"), 1)).call("claude")
		equal(t, "kind", kindOf(err), UsageLimit)
		equal(t, "time", elapsed(), 5*time.Hour+15*time.Minute)
	})
	inBubble(t, "does not wait for days", func(t *testing.T, elapsed func() time.Duration) {
		_, err := newRig(t, Options{}, limitedFor(t, 25*time.Hour)).call("claude")
		equal(t, "kind", kindOf(err), UsageLimit)
		equal(t, "time", elapsed(), 0)
	})
}

func TestHalt(t *testing.T) {
	inBubble(t, "wakes waits and spares processes", func(t *testing.T, elapsed func() time.Duration) {
		cause := errors.New("the checks fail")
		r := newRig(t, Options{}, after(time.Hour, prints("done", 0)), limitedFor(t, 5*time.Hour))
		var running sync.WaitGroup
		running.Go(func() {
			answer, _ := r.call("mine")
			equal(t, "answer", answer.Text, "done")
		})
		synctest.Wait()
		time.AfterFunc(time.Second, func() { r.Halt(cause) })
		for _, agent := range []string{"claude", "mine"} {
			_, err := r.call(agent)
			equal(t, "error", err, cause)
			equal(t, "time", elapsed(), time.Second)
		}
		running.Wait()
	})
}

func TestCaps(t *testing.T) {
	inBubble(t, "calls, all at once", func(t *testing.T, _ func() time.Duration) {
		r := newRig(t, Options{MaxCalls: 7, Retries: 9}, after(time.Second, prints("", 1)))
		var calls sync.WaitGroup
		for range 5 {
			calls.Go(func() {
				_, err := r.call("mine")
				equal(t, "fatal budget", kindOf(err) == Budget && Fatal(err), true)
			})
		}
		calls.Wait()
		equal(t, "processes", len(r.commands), 7)
	})
	for _, options := range []Options{{MaxTokens: 700}, {MaxCost: 0.0025}} {
		r := newRig(t, options, prints(captured(t, "claude-success"), 0))
		for _, want := range []FailureKind{"", "", Budget} {
			_, err := r.call("claude")
			equal(t, "kind", kindOf(err), want)
		}
	}
	r := newRig(t, Options{}, prints(captured(t, "codex-success"), 0))
	for extra, want := range []FailureKind{"", ContextTooLong} {
		_, err := r.Call(t.Context(), r, Request{Role: Plan, Agent: "codex", Prompt: strings.Repeat("é", 1<<20+extra)})
		equal(t, "kind", kindOf(err), want)
	}
	equal(t, "processes", len(r.commands), 1)
}

func TestOpencodeStartsAlone(t *testing.T) {
	inBubble(t, "until it prints", func(t *testing.T, elapsed func() time.Duration) {
		r := newRig(t, Options{}, after(3*time.Second, prints(captured(t, "opencode-success"), 0)))
		var calls sync.WaitGroup
		for range 4 {
			calls.Go(func() { _, _ = r.call("opencode") })
		}
		calls.Wait()
		equal(t, "time", elapsed(), 6*time.Second)
	})
}

func TestAsk(t *testing.T) {
	for second, want := range map[string]FailureKind{"42": "", "many": Unclear} {
		r := newRig(t, Options{}, prints("some", 0), prints(second, 0))
		number, _, err := Ask(t.Context(), r.Caller, r, Request{Role: Review, Agent: "mine", Prompt: "How many?"}, strconv.Atoi)
		equal(t, "kind", kindOf(err), want)
		equal(t, "read", number == 42, want == "")
		equal(t, "calls", len(r.prompts), 2)
		equal(t, "says what was wrong", strings.Contains(r.prompts[1], "invalid syntax"), true)
	}
}
