//go:build boxes && linux

package boxes_test

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

//go:embed testdata/agent.sh
var agentScript string

// boxFiles are programs that boxes have on their PATH, and the user's machine has not.
var boxFiles = rig.Files{
	"usr/bin/box-agent": agentScript,
	"usr/bin/box-check": "#!/bin/sh\n! cat task-*.txt | grep broken\n",
}

// project is a repository in which the box "far" is on the engine.
type project struct {
	*testing.T
	engine
	world *rig.World
	repo  string
}

func newProject(t *testing.T, world *rig.World, e engine) *project {
	p := &project{t, e, world, filepath.Join(scratch(t), "repo")}
	check(t, world.InitRepo(p.repo, rig.Files{"start.txt": "start\n"}))
	p.git("config", "dex.cli", "scripted")
	p.git("config", "dex.agent.scripted.command", "box-agent")
	p.git("config", "dex.check", "box-check")
	for _, setting := range e.settings {
		key, value, _ := strings.Cut(setting, "=")
		p.git("config", "--add", "dex.box.far."+key, value)
	}
	return p
}

func (p *project) git(args ...string) string {
	p.Helper()
	stdout, err := p.world.Git(p.repo, args...)
	check(p.T, err)
	return stdout
}

// dex runs a command that must succeed.
func (p *project) dex(args ...string) string {
	p.Helper()
	return p.git(append([]string{"dex"}, args...)...)
}

func (p *project) expect(what, got, want string) {
	p.Helper()
	if got != want {
		p.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// awaitNothingLeft waits until no agent runs and the engine holds no machine.
func (p *project) awaitNothingLeft() {
	p.Helper()
	await(p.T, func() error {
		left := p.machines(p.T)
		for _, running := range processes() {
			if line := strings.Join(running.argv, " "); strings.Contains(line, "box-agent") || strings.HasSuffix(line, "/gate") {
				left = append(left, line)
			}
		}
		if len(left) > 0 {
			return fmt.Errorf("left behind: %q", left)
		}
		return nil
	})
}

// run is a `git dex run` in the background.
type run struct {
	*project
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// start runs a plan in the box. Each group is given by what it depends on.
func (p *project) start(depends []string, flags ...string) *run {
	plan := []byte("# Write files\n")
	for i, ids := range depends {
		plan = fmt.Appendf(plan, "\n## Task %d: Write file %[1]d\nDepends: %s\n- [ ] Write task-%[1]d.txt\n", i+1, ids)
	}
	dir := filepath.Dir(p.repo)
	check(p.T, rig.Files{"plan.md": string(plan)}.Write(dir))
	log, err := os.Create(filepath.Join(dir, "output"))
	check(p.T, err)
	defer log.Close()
	argv := append([]string{"git-dex", "run", "--box", "far", "--verbose", filepath.Join(dir, "plan.md")}, flags...)
	r := &run{p, p.world.Command(p.repo, argv...), log.Name(), make(chan struct{})}
	r.cmd.Stdout, r.cmd.Stderr = log, log
	check(p.T, r.cmd.Start())
	go func() { _ = r.cmd.Wait(); close(r.ended) }()
	p.Cleanup(func() {
		if r.killHard(); p.Failed() {
			p.Logf("git-dex said:\n%s", r.output())
		}
	})
	return r
}

func (r *run) output() string {
	said, _ := os.ReadFile(r.log)
	return string(said)
}

func (r *run) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// held waits for a call of the task to stop at its gate. Calls that were seen before do not count.
func (r *run) held(task string, before ...process) (call process) {
	r.Helper()
	await(r.T, func() error {
		for _, call = range processes() {
			if len(call.argv) == 6 && call.argv[3] == "held" && call.argv[4] == task && (len(before) == 0 || call.argv[5] != before[0].argv[5]) {
				return nil
			}
		}
		if r.hasEnded() {
			r.Fatalf("git-dex ended before it called task %s", task)
		}
		return fmt.Errorf("task %s was not called", task)
	})
	return call
}

// release lets a held call commit its file, with that content.
func (r *run) release(call process, content string) {
	r.Helper()
	check(r.T, os.WriteFile(call.path(call.argv[5]), []byte(content+"\n"), 0))
}

func (r *run) expectExit(code int) {
	r.Helper()
	await(r.T, func() error {
		if !r.hasEnded() {
			return fmt.Errorf("git-dex did not exit with %d: it still runs", code)
		}
		return nil
	})
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.Fatalf("git-dex exited with %d, want %d", got, code)
	}
}

func (r *run) killHard() {
	_ = r.cmd.Process.Kill()
	<-r.ended
}
