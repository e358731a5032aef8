//go:build unix

package place

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// supervisorFlag is the first argument of a supervisor. The mechanism that it
// must apply itself follows, and then the command.
const supervisorFlag = "--dex-supervise"

func supervisorArgv(program string, apply Mechanism, job job) []string {
	return append([]string{program, supervisorFlag, string(apply)}, job.Argv...)
}

func runUnconfined(ctx context.Context, job job) (int, error) {
	return runSupervised(ctx, job, Off, nil)
}

func runSupervised(ctx context.Context, job job, apply Mechanism, policy *os.File) (int, error) {
	self, err := ownProgram()
	if err != nil {
		return -1, fmt.Errorf("find this program: %w", err)
	}
	return launcher{self, supervisorArgv("dex-supervisor", apply, job), job.env, policy}.run(ctx, job)
}

func superviseIfAsked() {
	if len(os.Args) < 4 || os.Args[1] != supervisorFlag {
		return
	}
	code, err := supervise(Mechanism(os.Args[2]), os.Args[3:])
	if err != nil {
		_, _ = os.Stderr.WriteString(err.Error())
	}
	// os.Exit would run the race detector's and coverage's exit hooks.
	syscall.Exit(code)
}

func supervise(apply Mechanism, argv []string) (int, error) {
	for _, fd := range []int{lifelineFD, stderrFD, policyFD} {
		syscall.CloseOnExec(fd)
	}
	// Catching SIGPIPE keeps the supervisor alive if git-dex is already gone.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	main, err := startAdopting(apply, func() (int, error) {
		return syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
			Env: os.Environ(), Files: []uintptr{0, 1, stderrFD}, Sys: &syscall.SysProcAttr{Setpgid: true},
		})
	})
	if err != nil {
		return 1, err
	}
	_, _ = os.Stderr.WriteString(startedMark)

	go func() {
		<-signals
		signalDescendants(main, syscall.SIGKILL)
	}()
	go func() {
		lifeline := os.NewFile(lifelineFD, "lifeline")
		for {
			if _, err := lifeline.Read(make([]byte, 1)); err != nil {
				signalDescendants(main, syscall.SIGKILL)
				return
			}
			signalDescendants(main, syscall.SIGTERM)
		}
	}()

	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == main {
			endDescendants(main)
			return exitCode(status), nil
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 1, err
		}
	}
}
