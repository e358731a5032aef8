package main

import "fmt"

// memory measures the git-dex process itself, without git, the sandbox or the agents.
func memory(l *lab) []row {
	target := size(40e6)

	repo := l.newRepo(smallRepo)
	usual := l.peakMemory(repo, "run", "--jobs", "6", l.newPlan(layers(1, 6, 1)))
	l.expectCommits(repo, 8)
	calls := l.takeCalls()

	return []row{
		{work: "Peak memory: 8 groups at `--jobs 6` and a review", got: size(usual), target: target},
		{work: "Peak memory: an agent prints 1 GB in 80-byte lines", got: size(flood(l, 1)), target: target},
		{work: "Peak memory: four agents print that between them, at once", got: size(flood(l, 4)), target: target},
		{work: "Peak memory: five reviewers print that between them", got: size(floodReview(l)), target: target},
		{work: "Agent calls: 8 groups and a clean review", floor: count(8+5, "calls"), got: count(len(calls), "calls"), target: count(8+5, "calls")},
		{work: "Prompts of those calls", got: count(int(promptBytes(calls)/1000), "kB")},
	}
}

// flood returns the peak memory of a run whose agents print 1 GB between them.
func flood(l *lab, agents int) int64 {
	l.behave(talkative(agents))
	repo := l.newRepo(smallRepo)
	peak := l.peakMemory(repo, "run", "--no-review", "--jobs", "4", l.newPlan(layers(agents)))
	l.expectCommits(repo, agents)
	return peak
}

// floodReview is flood for a review.
func floodReview(l *lab) int64 {
	l.behave("")
	repo := l.newRepo(smallRepo)
	l.dex(repo, "run", "--no-review", l.newPlan(layers(1)))
	l.behave(talkative(5))
	return l.peakMemory(repo, "review")
}

// talkative makes each of that many agents print its share of 1 GB.
func talkative(agents int) string {
	return fmt.Sprintf(`think() { awk 'BEGIN { for (n = 0; n < %d; n++) printf "%%079d\n", n }'; }`, 1_000_000_000/80/agents)
}
