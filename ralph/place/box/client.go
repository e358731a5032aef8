package box

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"git-dex/gitx"
)

// client runs an engine's own program, such as ssh or kubectl, on this computer.
type client struct{ env []string }

func (c client) command(ctx context.Context, argv []string) *exec.Cmd {
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// A daemon that the program leaves may keep its streams open.
	process.Env, process.WaitDelay = append([]string{}, c.env...), time.Second
	detach(process)
	process.Cancel = func() error { return killDetached(process.Process) }
	return process
}

// output runs a program to its end. The error has what it said on stderr.
func (c client) output(ctx context.Context, argv ...string) (string, error) {
	var stdout bytes.Buffer
	var stderr tail
	process := c.command(ctx, argv)
	process.Stdout, process.Stderr = &stdout, &stderr
	err := process.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case process.Process == nil:
		return "", notStarted(argv[0], err)
	}
	return stdout.String(), fmt.Errorf("%s: %w%s", argv[0], err, withDetail("", stderr.String()))
}

func notStarted(program string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return gitx.Usagef("%s is not on this computer's PATH; install it, or correct the box's settings", program)
	}
	return err
}

// stream does what Machine.Exec promises, with a program that connects its streams to the machine.
func (c client) stream(ctx context.Context, argv []string, streams Streams) error {
	process := c.command(ctx, argv)
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := newRelay(streams.Stdout)
	if err != nil {
		return err
	}
	defer stdout.finish()
	stderr, err := newRelay(streams.Stderr)
	if err != nil {
		return err
	}
	defer stderr.finish()
	process.Stdout, process.Stderr = stdout.inlet, stderr.inlet
	if err := process.Start(); err != nil {
		return notStarted(argv[0], err)
	}
	go func() {
		if streams.Stdin != nil {
			_, _ = io.Copy(stdin, streams.Stdin)
		}
		_ = stdin.Close()
	}()
	if err := process.Wait(); err != nil {
		return fmt.Errorf("%s: %w", argv[0], err)
	}
	return nil
}
