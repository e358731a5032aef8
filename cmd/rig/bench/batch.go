package main

import (
	"strconv"
	"strings"
	"time"
)

// batch measures many plans at once against a single one.
func batch(l *lab) []row {
	const call, plans = 5 * time.Second, 20
	l.behave(workload{calls: []time.Duration{call}}.behaviour())
	measure := func(count int) time.Duration {
		return medianOf(3, func() time.Duration {
			repo, args := l.newRepo(smallRepo), []string{"batch", "--jobs", strconv.Itoa(plans), "--no-review"}
			for range count {
				args = append(args, l.newPlan(layers(1)))
			}
			run := l.dex(repo, args...)
			expect("calls", len(l.takeCalls()), count)
			expect("branches with work", len(strings.Fields(must(l.Git(repo, "for-each-ref", "--no-merged=main", "--format=%(refname)", "refs/heads")))), count)
			return run.wall
		})
	}
	one := measure(1)
	return []row{{
		work:  "A batch of 20 plans with 5 s calls, `--jobs 20`, against one plan",
		floor: elapsed(call), baseline: elapsed(one), got: elapsed(measure(plans)), target: elapsed(one * 3 / 2),
	}}
}
