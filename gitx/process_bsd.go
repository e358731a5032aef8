//go:build unix && !linux

package gitx

import "syscall"

func endWithParent(*syscall.SysProcAttr) {}
