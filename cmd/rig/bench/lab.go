package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"git-dex/cmd/rig"
)

// lab is a private world with git-dex installed and the scripted agent chosen.
// Its methods abandon the measurement if anything fails.
type lab struct {
	*rig.World
	// log is the one outside directory that agents can write.
	log string
}

func newLab(dir, program string) *lab {
	l := &lab{World: must(rig.NewWorld(dir)), log: filepath.Join(dir, "log")}
	l.Setenv("LOG", l.log)
	check(l.Link("git-dex", program))
	check(rig.Files{"scripted-agent": agentScript}.Write(l.Bin))
	check(rig.Files{"calls": "", "behaviour.sh": ""}.Write(l.log))
	for key, value := range map[string]string{
		"dex.agent.scripted.command": "scripted-agent", "dex.cli": "scripted", "dex.sandboxAllow": l.log,
		"dex.retries": "0", "dex.check": "true", "gc.auto": "0",
	} {
		must(l.Git(l.Home, "config", "--global", key, value))
	}
	return l
}

// smallRepo is the number of files in a small repository.
const smallRepo = 100

// newRepo makes a repository of one commit, with a hundred files to a directory.
func (l *lab) newRepo(files int) string {
	content := rig.Files{}
	for i := range files {
		content[fmt.Sprintf("dir%d/file%d.txt", i/100, i)] = strings.Repeat(fmt.Sprintf("A line of file %d.\n", i), 40)
	}
	repo := must(os.MkdirTemp(l.Home, "repo-"))
	check(l.InitRepo(repo, content))
	return repo
}

// outcome is a command that exited with 0.
type outcome struct {
	stdout string
	wall   time.Duration
	// cpu counts the command and all that it started.
	cpu time.Duration
}

func (l *lab) run(dir string, argv ...string) outcome {
	return watch(l.Command(dir, argv...), func(int) {})
}

// dex runs git-dex as a user does, through git.
func (l *lab) dex(repo string, args ...string) outcome {
	return l.run(repo, append([]string{"git", "dex"}, args...)...)
}

// expectCommits abandons the measurement unless the checkout is that far ahead of main.
func (l *lab) expectCommits(repo string, want int) {
	expect("commits", must(l.Git(repo, "rev-list", "--count", "main..")), strconv.Itoa(want))
}

// peakMemory runs git-dex, and returns the most memory that its own process held.
// The figure from wait(2) will not do, as it counts children too.
func (l *lab) peakMemory(repo string, args ...string) int64 {
	_, peak := l.sampled(repo, args...)
	return peak
}

func highWaterMark(pid int) int64 { return procBytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM") }

// sampled returns the outcome too.
func (l *lab) sampled(repo string, args ...string) (outcome, int64) {
	peak := make(chan int64, 1)
	result := watch(l.Command(repo, append([]string{"git-dex"}, args...)...), func(pid int) {
		var highest int64
		for {
			mark := highWaterMark(pid)
			if mark == 0 {
				peak <- highest
				return
			}
			highest = max(highest, mark)
			time.Sleep(2 * time.Millisecond)
		}
	})
	bytes := <-peak
	expect("memory was sampled", bytes > 0, true)
	return result, bytes
}

// watch runs cmd, with observe beside it.
func watch(cmd *exec.Cmd, observe func(pid int)) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	check(cmd.Start())
	go observe(cmd.Process.Pid)
	err := cmd.Wait()
	wall := time.Since(start)
	if err != nil {
		check(fmt.Errorf("%s: %w\n%s%s", cmd, err, &stderr, &stdout))
	}
	return outcome{strings.TrimSpace(stdout.String()), wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}
