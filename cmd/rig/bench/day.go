package main

import "git-dex/cmd/rig"

// workingDay counts the calls from a plan to its last push. The floor is a call for each group, and one review.
func workingDay(l *lab) []row {
	repo := l.newRepo(smallRepo)
	git := func(args ...string) string { return must(l.Git(repo, args...)) }
	l.addGatedRemote(repo)
	l.dex(repo, "run", "--jobs", "6", l.newPlan(layers(1, 6, 1)))
	branch := git("branch", "--show-current")
	publish := func() {
		git("push", "--force-with-lease", "origin", branch)
		expect("the pushed commit", git("ls-remote", "origin", branch), git("rev-parse", "HEAD")+"\trefs/heads/"+branch)
	}
	publish()

	l.moveBase(repo)
	git("rebase", "main", branch)
	publish()
	calls := len(l.takeCalls())

	l.commit(repo, "fixup! "+git("log", "-1", "--format=%s"), rig.Files{"task-8.txt": "8\nOne more line.\n"})
	publish()
	afterChange := len(l.takeCalls())
	expect("the change was reviewed", afterChange > 0, true)

	l.dex(repo, "finalize")
	l.expectCommits(repo, 8)
	publish()
	return []row{{
		work:  "A working day: that run, push, rebase, push, change a file, push, finalize, push",
		floor: count(8+5, "calls"), got: count(calls+afterChange+len(l.takeCalls()), "calls"), target: count(18, "calls"),
	}}
}
