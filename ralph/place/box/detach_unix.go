//go:build unix

package box

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps a process from the terminal: it can ask nothing there, and Ctrl-C does not cut a connection before its command has ended.
func detach(process *exec.Cmd) { process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killDetached(process *os.Process) error { return syscall.Kill(-process.Pid, syscall.SIGKILL) }
