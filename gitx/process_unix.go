//go:build unix

package gitx

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// stopGently makes cancellation, and the death of git-dex, a SIGTERM, on which git removes its lock files.
func stopGently(cmd *exec.Cmd, in invocation) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !in.foreground}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if !in.atomic {
		endWithParent(cmd.SysProcAttr)
	}
}

// markWriting has the command inherit a shared lock on the git directory, which so lasts until it ends.
func (r *Repo) markWriting(cmd *exec.Cmd) (done func()) {
	dir, err := os.Open(r.CommonDir)
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_SH) // Some file systems cannot lock a directory.
	cmd.ExtraFiles = append(cmd.ExtraFiles, dir)
	// Unlocking also takes the lock from any daemon that git has started.
	return func() { _, _ = syscall.Flock(int(dir.Fd()), syscall.LOCK_UN), dir.Close() }
}

// AwaitWriters waits for the last writes of a git-dex that was killed, so that refs are read as it left them.
func (r *Repo) AwaitWriters(ctx context.Context) {
	dir, err := os.Open(r.CommonDir)
	if err != nil {
		return
	}
	defer func() { _, _ = syscall.Flock(int(dir.Fd()), syscall.LOCK_UN), dir.Close() }()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for ctx.Err() == nil && errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		time.Sleep(5 * time.Millisecond)
	}
}
