package main

import (
	"slices"
	"time"
)

// chainGroups is the length of a chain, on which none of git-dex's time hides behind another agent.
const chainGroups = 10

// overhead measures the time that git-dex adds to a group in a small repository.
func overhead(l *lab) []row {
	var gaps, totals, cpu []time.Duration
	for range 5 {
		run, calls := runChain(l, smallRepo)
		gaps = append(gaps, gapsBetween(calls)...)
		totals, cpu = append(totals, (run.wall-agentTime(calls))/chainGroups), append(cpu, run.cpu/chainGroups)
	}
	target := elapsed(100 * time.Millisecond)
	return []row{
		{work: "A group, 100 files: from one agent's end to the next one's start", got: elapsed(median(gaps)), target: target},
		{work: "A group, 100 files: a tenth of a first run of 10, less the agents", got: elapsed(median(totals)), target: target},
		{work: "A group, 100 files: CPU time, with all that git-dex starts", got: elapsed(median(cpu))},
	}
}

// largeOverhead is the same in a large repository, where the first checkouts are a cost of their own.
func largeOverhead(l *lab) []row {
	run, calls := runChain(l, 50_000)
	return []row{
		{work: "A group, 50,000 files: from one agent's end to the next one's start", got: elapsed(median(gapsBetween(calls))), target: elapsed(800 * time.Millisecond)},
		{work: "A group, 50,000 files: a tenth of a first run of 10, less the agents", got: elapsed((run.wall - agentTime(calls)) / chainGroups)},
	}
}

// runChain runs a chain in a new repository of that many files.
func runChain(l *lab, files int) (outcome, []call) {
	repo := l.newRepo(files)
	run := l.dex(repo, "run", "--no-review", l.newPlan(layers(slices.Repeat([]int{1}, chainGroups)...)))
	l.expectCommits(repo, chainGroups)
	calls := l.takeCalls()
	expect("agent calls", len(calls), chainGroups)
	return run, calls
}

func gapsBetween(calls []call) (gaps []time.Duration) {
	for i, next := range calls[1:] {
		gaps = append(gaps, next.start.Sub(calls[i].end))
	}
	return gaps
}
