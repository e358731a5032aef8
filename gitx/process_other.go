//go:build !unix

package gitx

import "os/exec"

func stopGently(*exec.Cmd, bool) {}
