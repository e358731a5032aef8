//go:build unix

package gitx

import (
	"os/exec"
	"syscall"
)

// stopGently makes cancellation a SIGTERM, on which git removes its lock files.
func stopGently(cmd *exec.Cmd, foreground bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !foreground}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
}
