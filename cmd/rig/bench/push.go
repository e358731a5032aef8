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
	repo := l.newRepo(smallRepo)
	git := func(args ...string) { must(l.Git(repo, args...)) }
	l.addGatedRemote(repo)
	git("switch", "-c", "feature")
	files := rig.Files{}
	for i := range 50 {
		files[fmt.Sprintf("new/file%d.txt", i)] = strings.Repeat(fmt.Sprintf("A line of the usual length in new file %d.\n", i), 40)
	}
	l.commit(repo, "Add files", files)
	git("push", "--dry-run", "origin", "feature")
	first := l.takeCalls()
	expect("calls of the first review", len(first), 5)

	reviewed := func(what string) []row {
		return []row{
			{work: "The hook, 50 files " + what, got: elapsed(l.hookTime(repo, "feature")), target: elapsed(100 * time.Millisecond)},
			{work: "Agent calls, 50 files " + what, got: count(len(l.takeCalls()), "calls"), target: count(0, "calls")},
		}
	}
	rows := reviewed("reviewed")
	git("push", "origin", "feature")

	l.commit(repo, "Change a file", rig.Files{"new/file0.txt": files["new/file0.txt"] + "One more line.\n"})
	git("push", "--dry-run", "origin", "feature")
	second := l.takeCalls()
	expect("calls after a change", len(second), 5)
	rows = append(rows, reviewed("reviewed, on top of pushed commits")...)

	l.moveBase(repo)
	git("rebase", "main", "feature")
	return append(append(rows, reviewed("reviewed and rebased")...), row{
		work: "Prompts after a change to one file of 50, against the first review's",
		got:  figure{100 * float64(promptBytes(second)) / float64(promptBytes(first)), "%"}, target: figure{20, "%"},
	})
}

// addGatedRemote pushes main to a new origin, and installs the hook.
func (l *lab) addGatedRemote(repo string) {
	remote := filepath.Join(l.Home, "remote.git")
	must(l.Git(repo, "init", "--bare", remote))
	must(l.Git(repo, "remote", "add", "origin", remote))
	must(l.Git(repo, "push", "-u", "origin", "main"))
	l.dex(repo, "hooks", "install")
}

func (l *lab) commit(repo, message string, files rig.Files) {
	check(files.Write(repo))
	must(l.Git(repo, "add", "-A"))
	must(l.Git(repo, "commit", "-m", message))
}

// moveBase switches to main, and pushes a commit there as someone else would.
func (l *lab) moveBase(repo string) {
	must(l.Git(repo, "switch", "main"))
	l.commit(repo, "Move the base", rig.Files{"moved.txt": "The base moves on.\n"})
	must(l.Git(repo, "push", "--no-verify", "origin", "main"))
}

// hookTime is what the hook adds to a dry run, which serves it as a push does and can be repeated.
func (l *lab) hookTime(repo, branch string) time.Duration {
	dryRun := func(flag string) time.Duration {
		return medianOf(11, func() time.Duration { return l.run(repo, "git", "push", "-nf", flag, "origin", branch).wall })
	}
	return dryRun("--verify") - dryRun("--no-verify")
}
