package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"git-dex/cmd/rig"
)

// push measures the gate on a branch that adds 50 files of 40 lines.
func push(l *lab) []row {
	repo, remote := l.newRepo(smallRepo), filepath.Join(l.Home, "remote.git")
	git := func(args ...string) string { return must(l.Git(repo, args...)) }
	commit := func(files rig.Files) {
		check(files.Write(repo))
		git("add", "-A")
		git("commit", "-m", "Change files")
	}
	git("init", "--bare", remote)
	git("remote", "add", "origin", remote)
	git("push", "-u", "origin", "main")
	l.dex(repo, "hooks", "install")
	git("switch", "-c", "feature")
	files := rig.Files{}
	for i := range 50 {
		files[fmt.Sprintf("new/file%d.txt", i)] = strings.Repeat(fmt.Sprintf("A line of the usual length in new file %d.\n", i), 40)
	}
	commit(files)
	git("push", "--dry-run", "origin", "feature")
	first := l.takeCalls()
	expect("calls of the first review", len(first), 5)

	// A dry run serves the hook as a push does, and can be repeated. The hook's time is what it adds to one.
	reviewed := func(what string) []row {
		dryRun := func(flag string) time.Duration {
			return medianOf(11, func() time.Duration { return l.run(repo, "git", "push", "-nf", flag, "origin", "feature").wall })
		}
		return []row{
			{work: "The hook, 50 files " + what, got: elapsed(dryRun("--verify") - dryRun("--no-verify")), target: elapsed(100 * time.Millisecond)},
			{work: "Agent calls, 50 files " + what, got: count(len(l.takeCalls()), "calls"), target: count(0, "calls")},
		}
	}
	rows := reviewed("reviewed")
	git("push", "origin", "feature")

	commit(rig.Files{"new/file0.txt": files["new/file0.txt"] + "One more line.\n"})
	git("push", "--dry-run", "origin", "feature")
	second := l.takeCalls()
	expect("calls after a change", len(second), 5)
	rows = append(rows, reviewed("reviewed, on top of pushed commits")...)

	git("switch", "main")
	commit(rig.Files{"moved.txt": "The base moves on.\n"})
	git("push", "--no-verify", "origin", "main")
	git("rebase", "main", "feature")
	return append(append(rows, reviewed("reviewed and rebased")...), row{
		work: "Prompts after a change to one file of 50, against the first review's",
		got:  figure{100 * float64(promptBytes(second)) / float64(promptBytes(first)), "%"}, target: figure{20, "%"},
	})
}
