// Package workspace keeps a pool of clones in which agents and checks work, away from the user's checkout.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"git-dex/gitx"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
	"git-dex/ralph/toolchain"
)

// Pool hands out workspaces. Processes share the directory; each locks the workspaces that it uses.
type Pool struct {
	Dir      string
	Repo     *gitx.Repo
	Template *gitx.Template
	// Place runs every workspace's commands, unless there are Boxes.
	Place    place.Place
	Boxes    *Boxes
	Detector *toolchain.Detector
	// Included lists the ignored files that are copied in from the checkout.
	Included []string
	// SetupAccess is what set-up commands may touch. They run code that an agent may have written.
	SetupAccess place.Access
	// MaxTime limits one set-up command or check.
	MaxTime time.Duration
	Emit    event.Sink

	mu   sync.Mutex
	held []*Workspace
	free []*Workspace // the most recently used is last
	// preparing counts the resets that run ahead of their jobs.
	preparing sync.WaitGroup
}

// Checkout is what a workspace should hold.
type Checkout struct {
	Commit string
	// Branch is the name that HEAD has there.
	Branch string
	// Builds asks for one whose set-up has run, if one is free.
	Builds bool
	// ForCheck asks for the one that was used last, whose build caches are warm, and leaves prepared ones to agents.
	ForCheck bool
}

// Acquire returns a clean workspace, which the caller must Release.
func (p *Pool) Acquire(ctx context.Context, checkout Checkout) (*Workspace, error) {
	w, err := p.take(checkout)
	if err != nil {
		return nil, err
	}
	untouched, err := w.settle(ctx)
	if err != nil {
		w.Release()
		return nil, err
	}
	idle := w.clone.Mirror != nil && !w.lost.Load()
	if err = w.reset(ctx, checkout, untouched); idle && w.lost.Load() {
		// Boxes that died unused, perhaps all at once, must not use up a step's retries.
		err = w.Reset(ctx, checkout)
	}
	if err != nil {
		w.Release()
		return nil, err
	}
	return w, nil
}

// take picks the free workspace that suits best and, among equals, the one that was used last.
func (p *Pool) take(checkout Checkout) (*Workspace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		return p.openNext()
	}
	at := 0
	for i, w := range p.free {
		if w.suitability(checkout) >= p.free[at].suitability(checkout) {
			at = i
		}
	}
	w := p.free[at]
	p.free = slices.Delete(p.free, at, at+1)
	return w, nil
}

// suitability puts a set-up before a reset, and then spares a workspace that was prepared for another job.
func (w *Workspace) suitability(checkout Checkout) (score int) {
	if checkout.Builds && w.isSetUp() {
		score = 3
	}
	if w.ahead.isFor(checkout) {
		return score + 2
	} else if w.ahead == nil {
		return score + 1
	}
	return score
}

// takeNamed returns nil if the workspace is in use.
func (p *Pool) takeNamed(name string) (*Workspace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.free, func(w *Workspace) bool { return filepath.Base(w.home) == name })
	if at < 0 {
		return p.open(name)
	}
	w := p.free[at]
	p.free = slices.Delete(p.free, at, at+1)
	return w, nil
}

// openNext locks the first workspace that nobody holds.
func (p *Pool) openNext() (*Workspace, error) {
	for number := 1; ; number++ {
		if w, err := p.open(strconv.Itoa(number)); w != nil || err != nil {
			return w, err
		}
	}
}

// open returns nil if the workspace is held.
func (p *Pool) open(name string) (*Workspace, error) {
	home := filepath.Join(p.Dir, name)
	if slices.ContainsFunc(p.held, func(w *Workspace) bool { return w.home == home }) {
		return nil, nil
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("make a workspace: %w", err)
	}
	w := &Workspace{pool: p, home: home, root: home, place: p.Place, lock: flock.New(home + ".lock")}
	if locked, err := w.lock.TryLock(); !locked {
		return nil, err
	}
	w.name = filepath.Base(p.Repo.Root)
	// Another worktree of the repository may have made the clone, and left work in it.
	if clones, _ := os.ReadDir(filepath.Join(home, "src")); len(clones) > 0 {
		w.name = clones[0].Name()
	}
	p.held = append(p.held, w)
	w.clone = gitx.Clone{Template: p.Template, Shell: w.shell}
	w.setup, _ = readState[setupState](w, setupFile)
	if p.Boxes != nil {
		slot, _ := strconv.Atoi(name)
		w.box = p.Boxes.New(slot)
		w.place = w.box
		// The folder tells the next run the clone's name.
		return w, os.MkdirAll(w.Dir(), 0o700)
	}
	return w, errors.Join(os.MkdirAll(w.Dir(), 0o700), os.MkdirAll(w.temp(), 0o700))
}

// Release returns the workspace to its pool.
func (w *Workspace) Release() {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.pool.free = append(w.pool.free, w)
}

// each visits the workspaces on disk that pass the filter and that nobody holds, and counts those that are held.
func (p *Pool) each(ctx context.Context, filter func(home string) bool, visit func(*Workspace) error) (busy int, err error) {
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		if !entry.IsDir() || !filter(filepath.Join(p.Dir, entry.Name())) {
			continue
		}
		w, err := p.takeNamed(entry.Name())
		if err != nil {
			return busy, err
		}
		if w == nil {
			busy++
			continue
		}
		if _, err = w.settle(ctx); err == nil {
			err = visit(w)
		}
		w.Release()
		if err != nil {
			return busy, err
		}
	}
	return busy, nil
}

// Remove deletes every workspace that is not in use, once its unfinished work is saved.
func (p *Pool) Remove(ctx context.Context) (removed, busy int, err error) {
	busy, err = p.each(ctx, func(string) bool { return true }, func(w *Workspace) error {
		if err := w.Save(ctx); err != nil {
			return err
		}
		if err := w.wipe(ctx); err != nil {
			return err
		}
		removed++
		return os.RemoveAll(w.home)
	})
	return removed, busy, err
}

// wipe deletes what jobs wrote, from inside the place that confined them.
func (w *Workspace) wipe(ctx context.Context) error {
	if !w.InBox() {
		return w.clone.Wipe(ctx)
	}
	root, err := w.box.Root(ctx)
	if err != nil {
		return err
	}
	w.root, w.clone.Mirror = root, nil
	return boxDisk{w}.run(ctx, nil, io.Discard, `cd "$1"; chmod -R u+rwX . || :; rm -rf src mirror tmp`, root)
}

// Close lets other processes use the workspaces, and gives up their boxes.
func (p *Pool) Close() {
	p.preparing.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, w := range p.held {
		closing.Go(func() {
			w.detach(context.Background())
			_ = w.lock.Unlock()
		})
	}
	closing.Wait()
	p.held, p.free = nil, nil
}
