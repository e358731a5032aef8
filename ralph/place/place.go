// Package place decides where a process runs and what it may touch. Agents,
// checks, set-up and every git command inside a workspace start here.
package place

import (
	"context"
	"io"
)

// Place runs processes.
type Place interface {
	// Run returns the command's exit code when it ends, having ended all that
	// it started. The error is for a command that could not run, or for ctx.
	Run(ctx context.Context, command Command) (int, error)
	// Confined reports whether Run enforces a command's Access.
	Confined() bool
}

// Command is one process and its surroundings.
type Command struct {
	Argv []string
	// Dir is the working directory.
	Dir string
	// Temp is a private, writable directory, and becomes TMPDIR.
	Temp string
	// Env adds KEY=VALUE pairs to the place's environment; a bare KEY removes one.
	Env []string
	// PathFirst lists directories to search before those of PATH.
	PathFirst []string
	// Stdin, Stdout and Stderr are the null device if nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Access         Access
}

// Access is what a command may touch besides Temp and the toolchain caches.
// A path that starts with "~/" is in the place's home directory.
type Access struct {
	// Writable lists files and directories. One that is missing is made, as a directory.
	Writable []string
	// ReadOnly lists exceptions inside Writable, such as an agent's settings.
	ReadOnly []string
	// Credentials leaves ssh, GnuPG and container sockets in sight.
	Credentials bool
	// Bare says that the command needs no /tmp, no toolchain cache, and no device but null and urandom. Each takes time to mount.
	Bare bool
}
