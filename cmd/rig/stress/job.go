//go:build linux

package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"git-dex/cmd/rig"
)

//go:embed agent.sh
var agent string

const branch = "dex/stress"

// job is one repository, with uncommitted work of the user's, in which git-dex carries out one request.
type job struct {
	world          *rig.World
	dir, repo, log string
	// usersWork describes the uncommitted work as it was at the start.
	usersWork string
	// paid maps a call whose result is safe to how often it had been made by then.
	paid map[string]int
	// output is what the last run printed.
	output string
}

func newJob(dir string) (*job, error) {
	world, err := rig.NewWorld(dir, "setsid")
	if err != nil {
		return nil, err
	}
	j := &job{world: world, dir: dir, repo: filepath.Join(dir, "repo"), log: filepath.Join(dir, "log", "calls"), paid: map[string]int{}}
	world.Setenv("CALLS", j.log)
	world.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state"))
	err = errors.Join(
		world.Link("git-dex", *program), rig.Files{"bin/agent": agent, "log/calls": ""}.Write(dir),
		world.InitRepo(j.repo, rig.Files{"shared.txt": "", "staged": "old\n", "edited": "old\n"}),
		rig.Files{"staged": "new\n", "edited": "new\n", "untracked": "new\n"}.Write(j.repo))
	if err != nil {
		return nil, err
	}
	if _, err := j.sh(`git add staged && echo newer >>staged
		git config dex.agent.scripted.command agent; git config dex.cli scripted; git config dex.retries 0
		git config dex.check '! grep -s broken 2.txt'; git config dex.sandboxAllow "$(dirname "$CALLS")"`); err != nil {
		return nil, err
	}
	j.usersWork, err = j.describeUsersWork()
	return j, err
}

func (j *job) sh(script string) (string, error) {
	return rig.Output(j.world.Command(j.repo, "sh", "-ec", script))
}

// moment is a time in a run. It counts lines of output, and so means much the same on a slow machine.
type moment struct {
	line  int
	delay time.Duration
	// group kills the whole process group, not the process alone.
	group bool
}

// killed is the exit code of a run that a signal ended.
const killed = -1

// run types the request, and kills git-dex at the moment if there is one.
func (j *job) run(kill *moment) (code int, err error) {
	cmd := j.world.Command(j.repo, "git-dex", "--yes", "--verbose", "stress")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	hung := time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Signal(syscall.SIGQUIT) })
	defer hung.Stop()
	var output strings.Builder
	for lines, n := bufio.NewScanner(pipe), 0; lines.Scan(); n++ {
		output.WriteString(lines.Text() + "\n")
		if kill != nil && n == kill.line {
			time.Sleep(kill.delay)
			target := cmd.Process.Pid
			if kill.group {
				target = -target
			}
			_ = syscall.Kill(target, syscall.SIGKILL) // It may just have ended.
		}
	}
	_ = cmd.Wait() // The exit code says how it went.
	j.output = output.String()
	transcript, err := os.OpenFile(filepath.Join(j.dir, "transcript"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	fmt.Fprintf(transcript, "%s--- %s (kill: %+v)\n", j.output, cmd.ProcessState, kill)
	return cmd.ProcessState.ExitCode(), transcript.Close()
}

// unexpected describes a run that should not have ended as it did.
func (j *job) unexpected(code int) error {
	return fmt.Errorf("exit %d, after:\n%s", code, j.output[max(0, len(j.output)-700):])
}

// finish runs the job to its end, and checks the result.
func (j *job) finish() error {
	if code, err := j.run(nil); err != nil || code != 0 {
		return errors.Join(err, j.unexpected(code))
	}
	return j.checkComplete()
}

// measure runs the job undisturbed, makes sure that it takes every path, and counts its lines of output.
func measure(dir string) (lines int, err error) {
	j, err := newJob(dir)
	if err == nil {
		err = j.finish()
	}
	if err != nil {
		return 0, err
	}
	for _, role := range []string{"repair", "resolve", "first-review", "fix", "verify"} {
		if j.calls(role) == 0 {
			return 0, fmt.Errorf("it made no %s call", role)
		}
	}
	return strings.Count(j.output, "\n"), nil
}
