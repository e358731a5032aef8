package main

import (
	"path/filepath"
	"slices"
	"time"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/boxes"
)

// sshBox measures what a box on a real sshd adds to a group. It needs root.
func sshBox(l *lab) []row {
	host := must(boxes.NewHost(l.World, filepath.Join(l.Temp, "host"), "far", nil))
	check(host.Start())
	defer host.Kill()
	for key, value := range map[string]string{
		"dex.box.far.driver": "ssh", "dex.box.far.hosts": host.Name,
		// The usual agent needs a directory that the box does not share.
		"dex.agent.scripted.command": `cat >/dev/null; echo done >"task-$DEX_TASK.txt" && git add . && git commit -qm "Do task $DEX_TASK" && echo Done.`,
	} {
		must(l.Git(l.Home, "config", "--global", key, value))
	}
	repo, plan := l.newRepo(smallRepo), l.newPlan(layers(slices.Repeat([]int{1}, chainGroups)...))
	perGroup := func(flags ...string) time.Duration {
		run := l.dex(repo, append([]string{"run", "--no-review", plan}, flags...)...)
		l.expectCommits(repo, chainGroups)
		// Another start, or the next run would reuse the results of this one's checks.
		branch := must(l.Git(repo, "branch", "--show-current"))
		must(l.Git(repo, "switch", "main"))
		must(l.Git(repo, "branch", "-D", branch))
		check(rig.Files{"start.txt": time.Now().String()}.Write(repo))
		must(l.Git(repo, "add", "start.txt"))
		must(l.Git(repo, "commit", "--message", "Start again"))
		return run.wall / chainGroups
	}
	added := func() time.Duration { return perGroup("--box", "far") - perGroup() }
	return []row{
		{work: "A group in an ssh box, first run: time added to a local one", got: elapsed(added())},
		{work: "A group in a warm ssh box: time added to a local one", got: elapsed(medianOf(3, added)), target: elapsed(500 * time.Millisecond)},
	}
}
