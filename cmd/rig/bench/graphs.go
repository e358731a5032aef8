package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
)

var graphSeed = flag.Uint64("seed", 0, "draw the first random graph from this seed, not a fresh one")

// randomGraphs measures plans that nobody tuned for. With a job for every group, the best schedule is the critical path.
func randomGraphs(l *lab) (rows []row) {
	const groups = 40
	first := *graphSeed
	if first == 0 {
		first = 1 + rand.Uint64N(1e6)
	}
	for seed := first; seed < first+3; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		w := unevenly(randomGraph(groups, random), random)
		work := fmt.Sprintf("%d groups in a random graph (seed %d), calls of 1 to 3 s, `--jobs %[1]d`", groups, seed)
		rows = append(rows, nearFloor(work, w.criticalPath(), l.build(w, groups, "--no-review")))
		expect("agent calls", len(l.takeCalls()), groups)
	}
	return rows
}

// randomGraph makes each group depend on up to three earlier ones.
func randomGraph(size int, random *rand.Rand) graph {
	groups := make(graph, size)
	for i := range groups {
		for _, earlier := range random.Perm(i)[:min(i, random.IntN(4))] {
			groups[i] = append(groups[i], earlier+1)
		}
	}
	return groups
}
