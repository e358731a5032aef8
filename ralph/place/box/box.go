// Package box runs processes on other machines, through engines that the user already has.
package box

import (
	"context"
	"io"
	"time"
)

// Driver makes and finds the machines of one engine. All else is the same for every engine.
type Driver interface {
	// Open returns a machine that is ready for Exec, and that carries the label if the engine has labels.
	Open(ctx context.Context, label Label) (Machine, error)
	// List returns the machines that git-dex has opened and that still exist.
	List(ctx context.Context) ([]Instance, error)
	// Remove deletes one of them. One that is gone already is no error.
	Remove(ctx context.Context, id string) error
}

// Machine is where one workspace lives.
type Machine interface {
	// ID names it to Remove, and to the user.
	ID() string
	// Exec runs a program with its three streams connected, and returns when it or the connection
	// ends. It reports no exit code, since engines confuse theirs with the program's. Its error
	// says why the connection failed, if the engine can tell; a nil error proves nothing.
	Exec(ctx context.Context, argv []string, streams Streams) error
	// Close ends all that runs there, and deletes the machine if Open made it.
	Close(ctx context.Context) error
}

// Streams are passed on as they come, byte for byte. Exec does not wait for Stdin to end.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Label says whose a machine is.
type Label struct {
	// Owner is the git-dex process that opened it, in at most 12 lower-case letters and digits.
	Owner string
	// Slot is the workspace's number, from 1. A driver with several hosts spreads the slots over them.
	Slot int
}

// Instance is a machine as its engine lists it.
type Instance struct {
	ID      string    `json:"id"`
	Owner   string    `json:"owner"`
	Created time.Time `json:"created,omitzero"`
}
