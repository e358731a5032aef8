package agent

import (
	"math/rand/v2"
	"testing"
	"time"

	"git-dex/ralph/event"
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

// However calls of one price overlap, they spend all of a cap that they can, and no more.
func TestBudgetIsUsedAndNeverPassed(t *testing.T) {
	random, kind := rand.New(rand.NewPCG(1, 2)), callKind{"claude", "review"}
	for range 500 {
		each := 1 + random.Int64N(50)
		most := each + random.Int64N(500)
		b, ceilings := newBudget(), Options{MaxTokens: most}.ceilings()
		for {
			hold, refusal := b.afford(kind, ceilings)
			if running := b.running[kind] > 0; running && (hold || refusal != nil || random.IntN(4) == 0) {
				b.settle(event.Call{Agent: kind.agent, Role: kind.role, Usage: event.Usage{Input: each}})
			} else if refusal != nil || hold {
				break
			} else {
				b.running[kind]++
			}
		}
		equal(t, "tokens spent", b.spent.Tokens(), most/each*each)
	}
}
