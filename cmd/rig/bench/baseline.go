package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"git-dex/cmd/rig"
)

// reviewedRun measures the main job: a plan of 8 groups, and a review that finds nothing.
func reviewedRun(l *lab) []row {
	w := evenly(layers(1, 6, 1))
	got := medianOf(3, func() time.Duration {
		wall := l.build(w, 6)
		expect("calls of a reviewed run", len(l.takeCalls()), 8+5)
		return wall
	})
	whole := nearFloor("8 groups (one, six, one) and a clean review, `--jobs 6`", w.criticalPath()+callTime, got)
	baseline := l.plainLoop(w)
	whole.baseline = elapsed(baseline)
	faster := whole
	faster.work, faster.target = fmt.Sprintf("The same, %.2f times as fast as the baseline (2.2 is the least)", baseline.Seconds()/got.Seconds()), elapsed(baseline*10/22)
	return []row{whole, faster}
}

// plainLoop is the baseline. It calls the agent in the checkout, for one group after another, then
// for five reviewers at once, then for two at once. It has no sandbox, workspace, check or record to pay for.
func (l *lab) plainLoop(w workload) time.Duration {
	l.behave(w.behaviour())
	repo, plan := l.newRepo(smallRepo), string(must(os.ReadFile(l.newPlan(w.groups))))
	must(l.Git(repo, "switch", "-c", "feature"))
	call := func(prompt string, env ...string) error {
		agent := l.Command(repo, "scripted-agent")
		agent.Env, agent.Stdin = append(agent.Env, env...), strings.NewReader(prompt)
		_, err := rig.Output(agent)
		return err
	}
	start := time.Now()
	for i := range w.groups {
		check(call(plan, "DEX_ROLE=task", fmt.Sprint("DEX_TASK=", i+1)))
	}
	for _, reviewers := range []int{5, 2} {
		diff, failures := must(l.Git(repo, "diff", "main")), make([]error, reviewers)
		var round sync.WaitGroup
		for i := range reviewers {
			round.Go(func() { failures[i] = call(diff, "DEX_ROLE=review") })
		}
		round.Wait()
		check(errors.Join(failures...))
	}
	wall := time.Since(start)
	l.expectCommits(repo, len(w.groups))
	expect("calls of the plain loop", len(l.takeCalls()), len(w.groups)+5+2)
	return wall
}
