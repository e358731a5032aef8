// Package gitx is the only code that builds git command lines. A Repo is the
// user's repository; a Clone is a workspace, which git reaches only through a
// confined shell.
package gitx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Error is a git command that failed.
type Error struct {
	Args   []string
	Code   int
	Stderr string
}

func (e *Error) Error() string {
	name := e.Args
	for len(name) > 2 && name[0] == "-c" {
		name = name[2:]
	}
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with %d", name[0], e.Code)
	}
	return fmt.Sprintf("git %s: %s", name[0], e.Stderr)
}

// exitedWith reports whether err is git exiting with the given code.
func exitedWith(err error, code int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == code
}

// invocation is one git process in the user's repository.
type invocation struct {
	args  []string
	stdin io.Reader
	// stdout, if set, receives the output in place of the caller.
	stdout io.Writer
	env    []string
	// dir, if set, is another checkout: a linked worktree or a submodule.
	dir string
	// foreground is for a command that may ask for a passphrase. Any other
	// runs in its own process group, so that a signal meant for git-dex
	// cannot stop it between taking a lock and releasing it.
	foreground bool
	// atomic is for a command that moves refs or the user's files. It is never cut
	// short, not even by the death of git-dex; the next run waits for it.
	atomic bool
}

func (r *Repo) command(ctx context.Context, in invocation) *exec.Cmd {
	if r.Trace != nil {
		r.Trace("git " + strings.Join(in.args, " "))
	}
	cmd := exec.CommandContext(ctx, r.program, in.args...)
	cmd.Dir = in.dir
	// Pushes and workspaces get the real objects, whatever `git replace` shows in their place.
	cmd.Env = slices.Concat(r.Env, r.configEnv, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1"}, in.env)
	if in.dir == "" {
		cmd.Dir = r.Root
		cmd.Env = append(cmd.Env, r.locationEnv...)
	}
	cmd.Stdin = in.stdin
	cmd.WaitDelay = time.Second
	stopGently(cmd, in)
	return cmd
}

// exec returns stdout, also when git fails.
func (r *Repo) exec(ctx context.Context, in invocation) (string, error) {
	var stdout, stderr bytes.Buffer
	if in.atomic {
		ctx = context.WithoutCancel(ctx)
	}
	cmd := r.command(ctx, in)
	if in.atomic {
		defer r.markWriting(cmd)()
	}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if in.stdout != nil {
		cmd.Stdout = in.stdout
	}
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.String(), nil
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = r.blameDisk(&Error{Args: in.args, Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())})
	}
	return stdout.String(), err
}

// git returns stdout without its last newline.
func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.exec(ctx, invocation{args: args})
	return strings.TrimSuffix(out, "\n"), err
}

// splitTerminated splits output in which every item ends with the terminator.
func splitTerminated(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}
