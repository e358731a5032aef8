package agent

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// However calls of one price overlap, they spend all of a cap that they can, and no more.
func TestBudgetIsUsedAndNeverPassed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		each := 1 + random.Int64N(50)
		most := each + random.Int64N(500)
		b, ceilings := newBudget(), Options{MaxTokens: most}.ceilings()
		for running := []*tab{}; ; {
			next := &tab{callKind: callKind{"codex", Review}}
			hold, refusal := b.afford(next, ceilings)
			starts := !hold && refusal == nil
			if len(running) == 0 && !starts {
				break
			}
			if len(running) > 0 && (!starts || random.IntN(4) == 0) {
				b.settle(running[0], event.Call{Usage: event.Usage{Input: each}})
				running = running[1:]
			} else {
				b.running[next], running = true, append(running, next)
			}
		}
		equal(t, "tokens spent", b.spent.Tokens(), most/each*each)
	}
}

// works is a CLI that repeats the first reply of its captured stream once a second, until it is stopped.
func works(t *testing.T, agent, lastLine string) step {
	t.Helper()
	stream := captured(t, agent+"-success")
	end := strings.Index(stream, lastLine)
	reply := stream[:end+strings.IndexByte(stream[end:], '\n')+1]
	return func(ctx context.Context, command place.Command) (int, error) {
		for ctx.Err() == nil {
			time.Sleep(time.Second)
			_, _ = prints(strings.ReplaceAll(reply, `"msg_`, fmt.Sprintf(`"msg_%d`, time.Now().Unix())), 0)(ctx, command)
		}
		return 0, ctx.Err()
	}
}

// atOnce makes the calls side by side, and returns what all of the rig's calls have used.
func (r *rig) atOnce(agent string, count int, then func(error)) (total event.Usage) {
	var calls sync.WaitGroup
	for range count {
		calls.Go(func() {
			_, err := r.call(agent)
			then(err)
		})
	}
	calls.Wait()
	for _, call := range r.Calls() {
		total = total.Plus(call.Usage)
	}
	return total
}

func TestDearCallsAreStoppedAtTheCap(t *testing.T) {
	const calls, tokens, cost = 4, 150, 0.000462 // of one reply
	for agent, lastLine := range map[string]string{"claude": `"tool_use"`, "opencode": `"step_finish"`, "pi": `{"type":"turn_end"`} {
		for _, options := range []Options{{MaxTokens: 40 * tokens}, {MaxCost: 40 * cost}} {
			if agent == "claude" && options.MaxCost > 0 {
				continue // It is rationed instead.
			}
			inBubble(t, agent, func(t *testing.T, _ func() time.Duration) {
				options.MaxTime, options.Fallback = time.Minute, []string{"pi:other"}
				r := newRig(t, options, prints(captured(t, agent+"-success"), 0), works(t, agent, lastLine))
				_, _ = r.call(agent)
				total := r.atOnce(agent, calls, func(err error) {
					equal(t, "fatal, and says so", Fatal(err) && strings.Contains(err.Error(), agent+" was stopped, because the budget of"), true)
				})
				equal(t, "processes", len(r.commands), 1+calls)
				equal(t, "at most a reply each past the cap", total.Tokens() >= 40*tokens && total.Tokens() <= (40+calls)*tokens, true)
				equal(t, "warnings", len(r.texts(event.Warning)), 0)
			})
		}
	}
}

func TestAnswerThatPassesTheCapIsKept(t *testing.T) {
	for _, agent := range []string{"claude", "opencode", "pi"} {
		answer, err := newRig(t, Options{MaxTokens: 200}, prints(captured(t, agent+"-success"), 0)).call(agent)
		equal(t, agent, fmt.Sprint(answer.Text, err), "rc=0 bytes=30<nil>")
	}
}

func TestSubagentRepliesCountOnce(t *testing.T) {
	reply := func(id string) string {
		return `{"type":"assistant","message":{"id":"` + id + `","usage":{"input_tokens":100}}}` + "\n"
	}
	answer, _ := newRig(t, Options{}, prints(reply("a")+reply("b")+reply("a")+reply("b"), 0)).call("claude")
	equal(t, "tokens", answer.Usage.Tokens(), 200)
}

// costs is a claude whose work costs so much, and which stops at its ration.
func costs(price float64) step {
	return func(ctx context.Context, command place.Command) (int, error) {
		ration, _ := strconv.ParseFloat(command.Argv[slices.Index(command.Argv, "--max-budget-usd")+1], 64)
		time.Sleep(time.Duration(min(price, ration) * float64(time.Minute)))
		if ration > 0 && price > ration {
			return prints(fmt.Sprintf(`{"type":"result","is_error":true,"terminal_reason":"budget_exhausted","total_cost_usd":%g}`, ration), 1)(ctx, command)
		}
		return prints(fmt.Sprintf(`{"type":"result","result":"Done.","total_cost_usd":%g}`, price), 0)(ctx, command)
	}
}

func TestRations(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	inBubble(t, "never add up to more than the cap", func(t *testing.T, _ func() time.Duration) {
		for range 30 {
			most, steps := 1+30*random.Float64(), make([]step, 20)
			for i := range steps {
				steps[i] = costs(random.ExpFloat64() * random.ExpFloat64() * 3)
			}
			total := newRig(t, Options{MaxCost: most}, steps...).atOnce("claude", 10, func(err error) {
				equal(t, "an answer, or the budget", err == nil || kindOf(err) == Budget, true)
			})
			equal(t, fmt.Sprintf("$%g is within $%g", total.Cost, most), total.Cost < most+1e-4, true)
		}
	})
	inBubble(t, "let calls run side by side", func(t *testing.T, elapsed func() time.Duration) {
		newRig(t, Options{MaxCost: 30}, costs(1)).atOnce("claude", 6, func(err error) { equal(t, "error", err, nil) })
		equal(t, "time", elapsed(), 2*time.Minute)
	})
	inBubble(t, "do not end a call that the cap can pay", func(t *testing.T, _ func() time.Duration) {
		r := newRig(t, Options{MaxCost: 21}, costs(1), costs(12))
		_, _ = r.call("claude")
		answer, err := r.call("claude")
		equal(t, "error", err, nil)
		equal(t, "cost", answer.Usage.Cost, 5+12)
		equal(t, "told of its edits", strings.Contains(r.prompts[2], "still in this directory"), true)
	})
	inBubble(t, "end a first call that it cannot", func(t *testing.T, _ func() time.Duration) {
		r := newRig(t, Options{MaxCost: 2}, costs(12))
		_, err := r.Call(t.Context(), r, Request{Role: Review, Agent: "claude"})
		equal(t, "error", fmt.Sprint(err), "claude was stopped, because the budget of $2 is spent: raise dex.maxCost and run the command again, which starts this call afresh")
	})
}
