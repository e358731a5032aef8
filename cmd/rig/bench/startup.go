package main

import (
	"strings"
	"time"
)

// startup times the commands that should feel instant. The floor is git starting a subcommand that does nothing.
func startup(l *lab) []row {
	repo := l.newRepo(smallRepo)
	l.dex(repo, "run", l.newPlan(layers(1, 6, 1)))
	expect("status shows the plan", strings.Contains(l.dex(repo, "status").stdout, "8 of 8"), true)
	check(l.Link("git-nothing", l.Command(repo, "true").Path))

	git := func(args ...string) figure {
		return elapsed(medianOf(41, func() time.Duration { return l.run(repo, append([]string{"git"}, args...)...).wall }))
	}
	floor := git("nothing")
	return []row{
		{work: "`git dex --version`", floor: floor, got: git("dex", "--version"), target: elapsed(15 * time.Millisecond)},
		{work: "`git dex status` after a reviewed run", floor: floor, got: git("dex", "status"), target: elapsed(50 * time.Millisecond)},
	}
}
