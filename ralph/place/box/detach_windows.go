package box

import (
	"os"
	"os/exec"
	"syscall"
)

func detach(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killDetached(process *os.Process) error { return process.Kill() }
