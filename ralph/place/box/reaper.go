package box

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"git-dex/gitx/config"
)

// reaperFlag is the only argument of a reaper: a detached copy of this program that
// removes a run's machines when the pipe from that run ends, however it ends.
const reaperFlag = "--dex-reap"

// lastPause ends a reaper's attempts, between which the pause doubles from a second.
const lastPause = 32 * time.Second

var helperCalled atomic.Bool

// Helper must be called at the start of main, or machines have no reaper. In a reaper it does not return.
func Helper() {
	helperCalled.Store(true)
	if len(os.Args) == 2 && os.Args[1] == reaperFlag {
		// A signal to all of the user's processes is just when there is work to do.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		reap(os.Stdin)
		os.Exit(0)
	}
}

// charter is the first message to a reaper.
type charter struct {
	Settings         config.Box
	Owner, StateHome string
}

// debts are what must be removed. Each later message replaces the last.
type debts struct {
	Machines []string
	// Opening counts the machines that were asked for, and may yet appear.
	Opening int
	// Unsure says that an engine failed, and may have left something.
	Unsure bool
}

func (d debts) none() bool { return len(d.Machines) == 0 && d.Opening == 0 && !d.Unsure }

// reaper is a run's end of the pipe. It also holds the lock that shows the run to be live.
type reaper struct {
	charter charter
	env     []string

	guard   sync.Mutex
	debts   debts
	live    *flock.Flock
	process *exec.Cmd
	pipe    io.WriteCloser
}

// start does nothing after the first time.
func (r *reaper) start() (err error) {
	r.guard.Lock()
	defer r.guard.Unlock()
	if r.live == nil {
		if r.live, err = markLive(r.charter.StateHome, r.charter.Owner); err != nil {
			r.live = nil
			return fmt.Errorf("mark this run as live: %w", err)
		}
	}
	if r.process != nil || !helperCalled.Load() {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	process := exec.Command(self, reaperFlag)
	// Its own name spares it when every git-dex is killed by command line.
	process.Args[0], process.Env = "dex-reaper", append([]string{}, r.env...)
	detach(process)
	if r.pipe, err = process.StdinPipe(); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return fmt.Errorf("start the process that removes machines after a crash: %w", err)
	}
	r.process = process
	return json.NewEncoder(r.pipe).Encode(r.charter)
}

func (r *reaper) note(change func(*debts)) {
	r.guard.Lock()
	defer r.guard.Unlock()
	if change(&r.debts); r.process != nil {
		// If someone has killed the reaper, the machines still expire.
		_ = json.NewEncoder(r.pipe).Encode(r.debts)
	}
}

// stop lets the reaper go, to settle whatever is left in the background.
func (r *reaper) stop() {
	r.guard.Lock()
	defer r.guard.Unlock()
	if process := r.process; process != nil {
		_ = r.pipe.Close()
		if r.debts.none() {
			_, _ = process.Process.Kill(), process.Wait()
		} else {
			go func() { _ = process.Wait() }()
		}
	}
	if r.live != nil {
		_, _ = r.live.Close(), os.Remove(r.live.Path())
	}
	r.process, r.live = nil, nil
}

func reap(pipe io.Reader) {
	messages := json.NewDecoder(pipe)
	var c charter
	if messages.Decode(&c) != nil {
		return
	}
	var owed debts
	for {
		var next debts
		if messages.Decode(&next) != nil {
			break
		}
		owed = next
	}
	_ = os.Remove(ownerFile(c.StateHome, c.Owner))
	driver, err := NewDriver(c.Settings, os.Environ())
	if err != nil || owed.none() {
		return
	}
	seen := map[string]bool{}
	for _, id := range owed.Machines {
		seen[id] = true
	}
	for pause := time.Second; owed.settle(driver, c.Owner, seen) != nil && pause <= lastPause; pause *= 2 {
		time.Sleep(pause)
	}
}

// settle removes the owner's machines, and fails if another attempt could remove more.
func (d *debts) settle(driver Driver, owner string, seen map[string]bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	instances, listErr := driver.List(ctx)
	for _, instance := range instances {
		if instance.Owner == owner && !seen[instance.ID] {
			seen[instance.ID] = true
			d.Machines, d.Opening = append(d.Machines, instance.ID), d.Opening-1
		}
	}
	failures := make([]error, len(d.Machines))
	var removing sync.WaitGroup
	for i, id := range d.Machines {
		removing.Go(func() { failures[i] = driver.Remove(ctx, id) })
	}
	removing.Wait()
	var left []string
	for i, id := range d.Machines {
		if failures[i] != nil {
			left = append(left, id)
		}
	}
	if d.Machines = left; d.Opening > 0 {
		return errors.New("a machine may yet appear")
	}
	return errors.Join(append(failures, listErr)...)
}
