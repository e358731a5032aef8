package main

import (
	"fmt"
	"strings"
	"time"

	"git-dex/cmd/rig"
)

// finalize measures branches on a base that has moved. The check is `true`.
func finalize(l *lab) []row {
	short, long := finalizeTime(l, 30, 5), finalizeTime(l, 300, 3)
	return []row{
		{work: "Finalize 30 commits, of which 10 fold", got: elapsed(short), target: elapsed(time.Second)},
		{work: "Finalize 300 commits, of which 100 fold, against ten times 30", got: elapsed(long), target: elapsed(10 * short)},
		{work: "Agent calls to finalize", got: count(len(l.takeCalls()), "calls"), target: count(0, "calls")},
	}
}

// finalizeTime finalizes a branch whose last third corrects commits all along the
// rest, by fixups and review fixes in turn. Each run gets a fresh copy of it.
func finalizeTime(l *lab, commits, runs int) time.Duration {
	// Each group rewrites a file that exists, so that only the number of commits differs between branches.
	repo, groups := l.newRepo(200), commits*2/3
	commit := func(message, name, content string) {
		check(rig.Files{name: content}.Write(repo))
		must(l.Git(repo, "add", name))
		must(l.Git(repo, "commit", "-m", message))
	}
	write := func(message string, group int, lastLine string) {
		commit(message, fmt.Sprintf("dir%d/file%d.txt", group/100, group), strings.Repeat(fmt.Sprintf("A line of group %d.\n", group), 40)+lastLine)
	}
	commit("Move the base", "moved.txt", "The base moves on.\n")
	must(l.Git(repo, "switch", "-c", "feature", "main~"))
	for group := range groups {
		write(fmt.Sprintf("Write group %d.", group), group, "Wrong.\n")
	}
	for fix := range commits - groups {
		messages := []string{fmt.Sprintf("fixup! Write group %d.", 2*fix), "Fix a finding\n\nDex-Fixes: review"}
		write(messages[fix%2], 2*fix, "Right.\n")
	}
	l.expectCommits(repo, commits)
	want := must(l.Git(repo, "merge-tree", "--write-tree", "main", "feature"))
	return medianOf(runs, func() time.Duration {
		fresh := repo + "-copy"
		l.run(l.Home, "rm", "-rf", fresh)
		l.run(l.Home, "cp", "-a", repo, fresh)
		must(l.Git(fresh, "status"))
		wall := l.dex(fresh, "finalize").wall
		l.expectCommits(fresh, groups)
		expect("the finalized tree", must(l.Git(fresh, "rev-parse", "HEAD^{tree}")), want)
		return wall
	})
}
