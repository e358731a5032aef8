package box

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

// managedLabel marks containers and Pods, for listings.
const managedLabel = "app.kubernetes.io/managed-by=git-dex"

// leased drives an engine whose machines last as long as their first process's input. Only this
// process can write to that input, so however it ends, its machines end too.
type leased struct {
	// The prefix's open template stays in the foreground, and removes the machine when that ends.
	*prefix
	// patience is how long Close leaves the removal to that program.
	patience time.Duration
	// stuck, which may be nil, tells why a machine will never start, where the program would wait on.
	stuck func(ctx context.Context, id string, waited time.Duration) error
}

// firstProcess repeats its input until that ends or the time is up. Its shell stays, to reap orphans.
func firstProcess() []string { return []string{"sh", "-c", "timeout {ttl} cat; exit"} }

func (l *leased) Open(ctx context.Context, label Label) (Machine, error) {
	// With a pipe for its output, the program would die with this process, before it has cleaned up.
	said, err := os.CreateTemp("", "dex-lease-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(said.Name())
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	input, lease := io.Pipe()
	m := &leasedMachine{prefixMachine{driver: l.prefix, id: newMachineName(label)}, l.patience, lease, stop, make(chan struct{}), nil}
	go func() {
		defer close(m.ended)
		defer input.Close()
		m.failure = l.client.stream(running, l.fill(l.open, m.id), Streams{Stdin: input, Stdout: said, Stderr: said})
	}()
	err = l.awaitEcho(ctx, m, said)
	_, _ = said.Close(), os.Remove(said.Name())
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
		defer cancel()
		_ = m.Close(ctx)
		return nil, err
	}
	return m, nil
}

// awaitEcho returns once a line has gone through the machine's first process.
func (l *leased) awaitEcho(ctx context.Context, m *leasedMachine, said *os.File) error {
	start, line := time.Now(), []byte(randomName(26)+"\n")
	go func() { _, _ = m.lease.Write(line) }()
	output := func() []byte {
		content, _ := io.ReadAll(io.NewSectionReader(said, 0, 1<<30))
		return content
	}
	look, ask := time.NewTicker(20*time.Millisecond), time.NewTicker(3*time.Second)
	defer look.Stop()
	defer ask.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-m.ended:
			var reason tail
			_, _ = reason.Write(output())
			if m.failure == nil {
				m.failure = fmt.Errorf("%s ended at once", m.id)
			}
			return fmt.Errorf("%w%s", m.failure, withDetail("", reason.String()))
		case <-look.C:
			if bytes.Contains(output(), line) {
				return nil
			}
		case <-ask.C:
			if l.stuck != nil {
				if err := l.stuck(ctx, m.id, time.Since(start)); err != nil {
					return err
				}
			}
		}
	}
}

type leasedMachine struct {
	prefixMachine
	patience time.Duration
	lease    io.WriteCloser
	// stop kills the engine's program. Once ended is closed, failure says how it went.
	stop    func()
	ended   chan struct{}
	failure error
}

func (m *leasedMachine) Close(ctx context.Context) error {
	_ = m.lease.Close()
	select {
	case <-m.ended:
	case <-time.After(m.patience):
	}
	m.stop()
	if <-m.ended; m.failure == nil {
		return nil
	}
	return m.prefixMachine.Close(ctx)
}
