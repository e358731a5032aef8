package main

// memory measures the git-dex process itself, without git, the sandbox or the agents.
func memory(l *lab) []row {
	target := size(40e6)

	repo := l.newRepo(smallRepo)
	usual := l.peakMemory(repo, "run", "--jobs", "6", l.newPlan(layers(1, 6, 1)))
	l.expectCommits(repo, 8)
	calls := l.takeCalls()

	l.behave(`think() { awk 'BEGIN { for (n = 0; n < 12500000; n++) printf "%079d\n", n }'; }`)
	repo = l.newRepo(smallRepo)
	flooded := l.peakMemory(repo, "run", "--no-review", l.newPlan(layers(1)))
	l.expectCommits(repo, 1)

	return []row{
		{work: "Peak memory: 8 groups at `--jobs 6` and a review", got: size(usual), target: target},
		{work: "Peak memory: an agent prints 1 GB in 80-byte lines", got: size(flooded), target: target},
		{work: "Agent calls: 8 groups and a clean review", floor: count(8+5, "calls"), got: count(len(calls), "calls"), target: count(8+5, "calls")},
		{work: "Prompts of those calls", got: count(int(promptBytes(calls)/1000), "kB")},
	}
}
