//go:build boxes && linux

package boxes_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

func TestBoxes(t *testing.T) {
	name := os.Getenv(isolatedVar)
	t.Run(name, func(t *testing.T) {
		world, err := rig.NewWorld(scratch(t), "git-dex")
		check(t, err)
		started := engines[name](t, world)
		for _, test := range []struct {
			name string
			run  func(*project)
		}{
			{"parallel-plan", parallelPlan},
			{"failing-check", failingCheck},
			{"box-killed", boxKilled},
			{"variables", variables},
			{"git-dex-killed", gitDexKilled},
			{"interrupted", interrupted},
			{"commands", commands},
		} {
			t.Run(test.name, func(t *testing.T) {
				p := newProject(t, world, started)
				test.run(p)
				p.awaitNothingLeft()
			})
		}
	})
}

var oneGroup = []string{"none"}

func parallelPlan(p *project) {
	// Somewhere in this much noise is every pair of bytes that an engine might take for a command.
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	check(p.T, rig.Files{"noise.bin": string(noise)}.Write(p.repo))
	p.git("add", "noise.bin")
	p.git("commit", "--message", "Add noise")
	r := p.start([]string{"none", "none", "1, 2"})
	first, second := r.held("1"), r.held("2")
	r.release(first, "one")
	r.release(second, "flawed")
	r.release(r.held("3"), "three")
	r.expectExit(0)
	p.expect("the files", p.git("grep", "-h", "", "HEAD", "--", "task-*"), "one\nmended\nthree")
	p.expect("commits", p.git("rev-list", "--count", "main.."), "4")
	p.expect("the checkout's changes", p.git("status", "--porcelain"), "")
}

func failingCheck(p *project) {
	r := p.start(oneGroup, "--no-review", "--max-fixes", "0")
	r.release(r.held("1"), "broken")
	r.expectExit(1)
	p.expect("commits", p.git("rev-list", "--count", "main.."), "0")
}

func boxKilled(p *project) {
	r := p.start(oneGroup, "--no-review")
	lost := r.held("1")
	p.kill(p.T, lost)
	r.release(r.held("1", lost), "second call")
	r.expectExit(0)
	p.expect("the file", p.git("show", "HEAD:task-1.txt"), "second call")
	p.expect("commits", p.git("rev-list", "--count", "main.."), "1")
}

func variables(p *project) {
	const mark = "s3cr3t"
	const named = "NAMED_TOKEN=" + mark + " with 'quotes', $signs\nand a second line"
	p.world.Setenv("NAMED_TOKEN", strings.TrimPrefix(named, "NAMED_TOKEN="))
	for _, name := range []string{"OTHER_TOKEN", "ANTHROPIC_API_KEY", "https_proxy"} {
		p.world.Setenv(name, "http://127.0.0.1:1/unnamed-"+mark)
	}
	p.git("config", "dex.box.far.forward", "NAMED_TOKEN")
	r := p.start(oneGroup, "--no-review")
	call := r.held("1")

	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", call.pid))
	check(p.T, err)
	arrived := slices.DeleteFunc(strings.Split(string(environment), "\x00"), func(pair string) bool { return !strings.Contains(pair, mark) })
	p.expect("the variables that arrived", strings.Join(arrived, "|"), named)
	for _, running := range processes() {
		if line := strings.Join(running.argv, " "); strings.Contains(line, mark) {
			p.Errorf("a command line holds a value: %s", line)
		}
	}
	r.release(call, "one")
	r.expectExit(0)

	// This is all of the user's machine, the engine's logs and records, and the disks of boxes that remain.
	check(p.T, filepath.WalkDir(os.TempDir(), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && (entry.Name() == "proc" || entry.Name() == "sys" || entry.Name() == "bin") {
			return fs.SkipDir
		}
		if entry != nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), mark) {
				p.Errorf("%s holds a value", path)
			}
		}
		return nil
	}))
	if strings.Contains(p.git("log", "--all", "--patch"), mark) {
		p.Error("the history or the ledger holds a value")
	}
}

func gitDexKilled(p *project) {
	r := p.start([]string{"none", "none"}, "--no-review")
	r.held("1")
	r.held("2")
	if len(p.machines(p.T)) == 0 {
		p.Fatal("the engine shows nothing while agents run")
	}
	r.killHard()
	p.awaitNothingLeft()

	r = p.start([]string{"none", "none"}, "--no-review")
	r.release(r.held("1"), "one")
	r.release(r.held("2"), "two")
	r.expectExit(0)
	p.expect("commits", p.git("rev-list", "--count", "main.."), "2")
}

func interrupted(p *project) {
	r := p.start(oneGroup, "--no-review")
	r.held("1")
	check(p.T, r.cmd.Process.Signal(os.Interrupt))
	r.expectExit(130)
}

func commands(p *project) {
	p.dex("box", "check", "far")
	p.awaitNothingLeft()
	idle := p.dex("box", "list")
	r := p.start(oneGroup, "--no-review")
	call := r.held("1")
	if busy := p.dex("box", "list"); strings.Contains(busy, "in use") == p.permanent {
		p.Errorf("while an agent runs, box list shows:\n%s", busy)
	}
	p.dex("box", "prune")
	r.release(call, "not pruned")
	r.expectExit(0)
	p.expect("the file", p.git("show", "HEAD:task-1.txt"), "not pruned")
	p.awaitNothingLeft()
	p.dex("box", "prune")
	p.expect("box list after the run", p.dex("box", "list"), idle)
}
