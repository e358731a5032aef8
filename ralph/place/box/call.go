package box

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"git-dex/gitx"
	"git-dex/ralph/place"
)

// ErrLost means that a machine or the way to it failed, so nothing is known of how the command ended.
var ErrLost = errors.New("the box was lost")

const (
	// cancelGrace lets the wrapper end a cancelled command before the connection is cut.
	cancelGrace = 3 * time.Second
	// hangUpGrace lets an engine finish by itself after the last record.
	hangUpGrace = 500 * time.Millisecond
)

// call is one command on its way through the wrapper.
type call struct {
	place.Command
	root string
	mark string
}

// randomName returns up to 26 lower-case letters and digits.
func randomName(length int) string { return strings.ToLower(rand.Text()[:length]) }

// runOn runs a command on a machine. The root is empty until the workspace's directory exists.
func runOn(ctx context.Context, machine Machine, root string, command place.Command) (int, error) {
	c := &call{Command: command, root: root, mark: randomName(26)}
	in, err := readInput(ctx, command.Stdin)
	defer in.discard()
	if err != nil {
		return -1, cmp.Or(context.Cause(ctx), fmt.Errorf("read the command's input: %w", err))
	}
	script, err := c.script(in.size)
	if err != nil {
		return -1, err
	}
	record, err := c.exchange(ctx, machine, io.MultiReader(strings.NewReader(script), in))
	if err != nil {
		return -1, err
	}
	switch record {
	case "missing":
		return -1, &exec.Error{Name: c.Argv[0], Err: exec.ErrNotFound}
	case "nodir":
		return -1, fmt.Errorf("enter the working directory %s on %s: %w", c.Dir, machine.ID(), fs.ErrNotExist)
	case "unwritable":
		return -1, fmt.Errorf("cannot write to %s on %s; make room there, or let the user write", cmp.Or(root, "the temporary directory"), machine.ID())
	}
	code, err := strconv.Atoi(record)
	if err != nil {
		return -1, fmt.Errorf("%w: %s sent the garbled record %q; its engine must not use a terminal", ErrLost, machine.ID(), record)
	}
	return code, nil
}

// exchange sends the request, passes the output on, and returns the last record.
func (c *call) exchange(ctx context.Context, machine Machine, request io.Reader) (_ string, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	connection, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	lifeline, sender := io.Pipe()
	defer sender.Close()
	go func() {
		if _, err := io.Copy(sender, request); err != nil {
			_ = sender.Close()
		}
	}()

	var noise tail
	var guard sync.Mutex
	var records []string
	complete := make(chan struct{})
	stream := func(output io.Writer) *frames {
		return &frames{mark: []byte("\x1e" + c.mark), output: output, noise: &noise, guard: &guard, failed: fail, ended: func(record string) {
			if records = append(records, record); len(records) == 2 {
				close(complete)
			}
		}}
	}
	stdout, stderr := stream(c.Stdout), stream(c.Stderr)
	go func() {
		grace := cancelGrace
		select {
		case <-complete:
			grace = hangUpGrace
		case <-ctx.Done():
		}
		_ = sender.Close()
		select {
		case <-time.After(grace):
			disconnect()
		case <-connection.Done():
		}
	}()
	hungUp := make(chan error, 1)
	go func() {
		defer disconnect()
		hungUp <- machine.Exec(connection, []string{"sh", "-c", bootstrap}, Streams{Stdin: lifeline, Stdout: stdout, Stderr: stderr})
	}()
	// To hang up costs ssh further round trips, and the next command need not wait for them.
	var enough chan struct{}
	if _, shared := machine.(*sshMachine); shared {
		enough = complete
	}
	select {
	case err = <-hungUp:
	case <-enough:
	}
	stdout.detach()
	stderr.detach()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	select {
	case <-complete:
		return records[0], nil
	default:
	}
	if _, isUsage := errors.AsType[gitx.UsageError](err); isUsage {
		// No other machine would do better.
		return "", err
	}
	reason := "the connection ended before the command did"
	if err != nil {
		reason = err.Error()
	}
	return "", fmt.Errorf("%w: %s: %s", ErrLost, machine.ID(), withDetail(reason, noise.String()))
}

func withDetail(message, detail string) string {
	if detail == "" {
		return message
	}
	return message + ": " + detail
}
