//go:build unix

package place

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Every command runs under a supervisor, which is this program again or a shell
// inside bubblewrap. The supervisor gets the command's stdin and stdout, exits
// with the command's code once all descendants are gone, and uses these too.
const (
	// lifelineFD is a pipe that only git-dex can write. A line asks for
	// SIGTERM. Its end, which the death of git-dex also brings, asks for SIGKILL.
	lifelineFD = 3
	// stderrFD is the command's stderr. The supervisor's own carries either
	// startedMark or the reason why the command could not start.
	stderrFD = 4
	// policyFD holds what the mechanism needs to confine the command.
	policyFD = 5

	startedMark = "dex:started"
)

// launcher is the command line that starts a supervisor.
type launcher struct {
	program string
	argv    []string
	env     environment
	policy  *os.File
}

func (l launcher) run(ctx context.Context, job job) (int, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// bubblewrap dies with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var report bytes.Buffer
	pipes := pipes{fail: cancel}
	stdout := pipes.output(job.Stdout)
	stderr := stdout
	if !sameWriter(job.Stdout, job.Stderr) {
		stderr = pipes.output(job.Stderr)
	}
	watched, lifeline := pipes.inward()
	process := &exec.Cmd{
		Path: l.program, Args: l.argv, Env: l.env, Dir: job.Dir,
		Stdin: pipes.input(job.Stdin), Stdout: stdout, Stderr: pipes.output(&report),
		ExtraFiles:  []*os.File{watched, stderr, l.policy},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err := pipes.err
	if err == nil {
		err = process.Start()
	}
	pipes.handOver()
	if err == nil {
		stop := context.AfterFunc(ctx, func() { terminate(process.Process, lifeline) })
		err = process.Wait()
		stop()
	}
	pipes.finish()

	switch {
	case ctx.Err() != nil:
		return -1, context.Cause(ctx)
	case process.ProcessState == nil:
		return -1, fmt.Errorf("start %q: %w", job.Argv[0], err)
	case !strings.Contains(report.String(), startedMark):
		return -1, fmt.Errorf("start %q: %s (%s)", job.Argv[0], strings.TrimSpace(report.String()), process.ProcessState)
	}
	status, _ := process.ProcessState.Sys().(syscall.WaitStatus)
	return exitCode(status), nil
}

// terminate ends a command by stages. A stage does nothing once Run has returned.
func terminate(supervisor *os.Process, lifeline *os.File) {
	_, _ = lifeline.WriteString("\n")
	time.AfterFunc(grace, func() { _ = lifeline.Close() })
	// The command may have stopped or killed whatever reads the lifeline.
	time.AfterFunc(2*grace, func() { _ = supervisor.Kill() })
}

// sealInheritedFiles keeps the files that git-dex's caller left open from
// passing on to commands: no sandbox checks a file that is already open.
func sealInheritedFiles() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
