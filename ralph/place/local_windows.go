package place

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
)

func candidates() []candidate { return nil }

func superviseIfAsked() {}

func sealInheritedFiles() {}

// runUnconfined ends only the main process: Windows has no supervisor.
func runUnconfined(ctx context.Context, job job) (int, error) {
	process := exec.CommandContext(ctx, job.Argv[0], job.Argv[1:]...)
	process.Dir, process.Env, process.WaitDelay = job.Dir, job.env, grace
	process.Stdin, process.Stdout, process.Stderr = job.Stdin, job.Stdout, job.Stderr
	err := process.Run()
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return -1, fmt.Errorf("run %q: %w", job.Argv[0], err)
	}
	return process.ProcessState.ExitCode(), nil
}
