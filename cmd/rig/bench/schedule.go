package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// callTime is how long the usual agent call takes.
const callTime = 2 * time.Second

// workload is a plan with the time of each group's call, and of the check.
type workload struct {
	groups graph
	calls  []time.Duration
	check  time.Duration
}

// evenly gives every call the usual time.
func evenly(groups graph) workload {
	w := workload{groups: groups}
	for range groups {
		w.calls = append(w.calls, callTime)
	}
	return w
}

// unevenly draws each call's time, from half the usual time to one and a half.
func unevenly(groups graph, random *rand.Rand) workload {
	w := workload{groups: groups}
	for range groups {
		w.calls = append(w.calls, callTime/2+time.Duration(random.Int64N(int64(callTime))))
	}
	return w
}

// criticalPath is the longest chain of calls and checks.
func (w workload) criticalPath() (longest time.Duration) {
	ends := make([]time.Duration, len(w.groups))
	for i, depends := range w.groups {
		for _, id := range depends {
			ends[i] = max(ends[i], ends[id-1])
		}
		ends[i] += w.calls[i] + w.check
		longest = max(longest, ends[i])
	}
	return longest
}

// behaviour makes the agent take the workload's times.
func (w workload) behaviour() string {
	var cases strings.Builder
	for i, call := range w.calls {
		fmt.Fprintf(&cases, "task-%d) sleep %.3f ;;\n", i+1, call.Seconds())
	}
	return fmt.Sprintf("think() { case $name in\n%s*) sleep %.3f ;;\nesac; }\n", &cases, callTime.Seconds())
}

// build runs the workload in a new small repository, and returns how long that took.
func (l *lab) build(w workload, jobs int, flags ...string) time.Duration {
	l.behave(w.behaviour())
	repo := l.newRepo(smallRepo)
	if w.check > 0 {
		must(l.Git(repo, "config", "dex.check", fmt.Sprintf("sleep %.3f", w.check.Seconds())))
	}
	run := l.dex(repo, append([]string{"run", "--jobs", strconv.Itoa(jobs), l.newPlan(w.groups)}, flags...)...)
	l.expectCommits(repo, len(w.groups))
	return run.wall
}

// nearFloor is a row whose target is 1.1 times its floor.
func nearFloor(work string, floor, got time.Duration) row {
	return row{work: work, floor: elapsed(floor), got: elapsed(got), target: elapsed(floor * 11 / 10)}
}

// schedule measures how near a run comes to its plan's critical path.
func schedule(l *lab) []row {
	measure := func(work string, w workload) row {
		return nearFloor(work, w.criticalPath(), medianOf(3, func() time.Duration { return l.build(w, 6, "--no-review") }))
	}
	checked := evenly(layers(1, 6, 1))
	checked.check = time.Second
	return []row{
		measure("8 groups (one, six, one), `--jobs 6 --no-review`", evenly(layers(1, 6, 1))),
		measure("The same with a 1 s check", checked),
		measure("The same with `true`, and calls of 1 to 3 s", unevenly(layers(1, 6, 1), rand.New(rand.NewPCG(rand.Uint64(), 0)))),
	}
}
