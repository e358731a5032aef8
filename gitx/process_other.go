//go:build !unix

package gitx

import (
	"context"
	"os/exec"
)

func stopGently(*exec.Cmd, invocation) {}

func (r *Repo) markWriting(*exec.Cmd) (done func()) { return func() {} }

// AwaitWriters has no way to see another process's writers here.
func (r *Repo) AwaitWriters(context.Context) {}
