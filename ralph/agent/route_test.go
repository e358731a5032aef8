package agent

import (
	"testing"
	"time"
)

func TestFallbackAtUsageLimits(t *testing.T) {
	inBubble(t, "the first agent is back once its limit resets", func(t *testing.T, elapsed func() time.Duration) {
		r := newRig(t, Options{Fallback: []string{"codex"}}, limitedFor(t, time.Hour),
			prints(captured(t, "codex-success"), 0), prints(captured(t, "claude-success"), 0))
		answer, err := r.call("claude")
		equal(t, "error", err, nil)
		equal(t, "agent", answer.Agent.Name, "codex")
		equal(t, "waited", elapsed(), 0)
		time.Sleep(2 * time.Hour)
		answer, _ = r.call("claude")
		equal(t, "later agent", answer.Agent.Name, "claude")
	})
	inBubble(t, "a limit is waited out if the fallback fails", func(t *testing.T, elapsed func() time.Duration) {
		r := newRig(t, Options{Fallback: []string{"codex"}}, limitedFor(t, time.Hour), prints("", 1), prints(captured(t, "claude-success"), 0))
		answer, err := r.call("claude")
		equal(t, "error", err, nil)
		equal(t, "agent", answer.Agent.Name, "claude")
		equal(t, "waited", elapsed(), time.Hour+resetMargin)
	})
}
