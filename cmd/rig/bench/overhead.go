package main

import (
	"slices"
	"time"
)

// overhead measures the time that git-dex adds to a group, on a chain, where none of it hides behind another agent.
func overhead(l *lab) []row {
	const groups, runs = 10, 5
	plan := l.newPlan(layers(slices.Repeat([]int{1}, groups)...))
	var gaps, totals, cpu []time.Duration
	for range runs {
		repo := l.newRepo(smallRepo)
		run := l.dex(repo, "run", "--no-review", plan)
		l.expectCommits(repo, groups)
		calls := l.takeCalls()
		expect("agent calls", len(calls), groups)
		for i, next := range calls[1:] {
			gaps = append(gaps, next.start.Sub(calls[i].end))
		}
		totals, cpu = append(totals, (run.wall-agentTime(calls))/groups), append(cpu, run.cpu/groups)
	}
	target := elapsed(100 * time.Millisecond)
	return []row{
		{work: "A group, 100 files: from one agent's end to the next one's start", got: elapsed(median(gaps)), target: target},
		{work: "A group, 100 files: a tenth of a first run of 10, less the agents", got: elapsed(median(totals)), target: target},
		{work: "A group, 100 files: CPU time, with all that git-dex starts", got: elapsed(median(cpu))},
	}
}
