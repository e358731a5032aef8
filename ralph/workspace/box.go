package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/ralph/place"
	"git-dex/ralph/place/box"
)

// Box is the machine of one workspace.
type Box interface {
	place.Place
	// Root opens a machine unless one is open, and returns the directory that is the workspace's there.
	Root(ctx context.Context) (string, error)
	// Close gives the machine up.
	Close(ctx context.Context) error
}

// Boxes gives each workspace of a pool a machine of its own.
type Boxes struct {
	Name string
	// Identity changes when the machines would be different ones.
	Identity string
	// New opens nothing yet.
	New func(slot int) Box
}

const (
	// maxLosses is how often one step gets a new machine.
	maxLosses = 3
	// partingTime limits each of the last things that are asked of a machine.
	partingTime = 30 * time.Second
)

// Retry runs a step again, from its start, when it fails because its box was lost.
func (p *Pool) Retry(ctx context.Context, step func() error) error {
	for losses := 1; ; losses++ {
		switch err := step(); {
		case !errors.Is(err, box.ErrLost) || ctx.Err() != nil:
			return err
		case losses > maxLosses:
			return fmt.Errorf("gave up after losing %d boxes in a row; try `git dex box check %s`: %w", losses, p.Boxes.Name, err)
		default:
			p.Emit.Warnf("Trying again in a new box (%d of %d): %v", losses, maxLosses, err)
		}
	}
}

// Use runs a job in a clean workspace, and again in another if its box is lost.
func (p *Pool) Use(ctx context.Context, checkout Checkout, job func(*Workspace) error) error {
	return p.Retry(ctx, func() error {
		w, err := p.Acquire(ctx, checkout)
		if err != nil {
			return err
		}
		defer w.Release()
		return job(w)
	})
}

// attach makes sure that a workspace in a box has a machine.
func (w *Workspace) attach(ctx context.Context) error {
	if w.lost.Load() {
		w.detach(ctx)
	}
	if w.box == nil || w.clone.Mirror != nil {
		return nil
	}
	root, err := w.box.Root(ctx)
	if err == nil {
		w.root = root
		w.clone.Mirror, err = w.clone.OpenMirror(ctx, path.Join(root, "mirror"))
	}
	if err != nil {
		w.clone.Mirror = nil
		return fmt.Errorf("box %s: %w", w.pool.Boxes.Name, err)
	}
	if w.clone.Mirror.IsNew() {
		w.setup = setupState{}
		return writeState(w, setupFile, w.setup)
	}
	return nil
}

// detach gives up the machine, once any unfinished work there is saved.
func (w *Workspace) detach(ctx context.Context) {
	if w.box == nil {
		return
	}
	parting := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
		defer cancel()
		return step(ctx)
	}
	if w.clone.Mirror != nil && !w.lost.Load() {
		if err := parting(w.Save); err != nil {
			w.pool.Emit.Warnf("Unfinished work could not be fetched from its box: %v", err)
		}
	}
	if err := parting(w.box.Close); err != nil {
		w.pool.Emit.Warnf("A box may be left over: %v", err)
	}
	w.clone.Mirror = nil
	w.lost.Store(false)
}

// Programs tells which of the programs a box has.
func (p *Pool) Programs(ctx context.Context, names []string) (found []string, err error) {
	w, err := p.take(Checkout{})
	if err != nil {
		return nil, err
	}
	defer w.Release()
	err = p.Retry(ctx, func() error {
		if err := w.attach(ctx); err != nil {
			return err
		}
		var out strings.Builder
		err := boxDisk{w}.run(ctx, nil, &out, `for name; do case $(command -v "$name" || :) in /*) echo "$name" ;; esac; done`, names...)
		found = strings.Fields(out.String())
		return err
	})
	return found, err
}

// InBox reports whether the workspace is on another machine.
func (w *Workspace) InBox() bool { return w.box != nil }

// Share sends a box the commits that a prompt names, such as the base of a review or an earlier attempt.
func (w *Workspace) Share(ctx context.Context, prompt string) error {
	var commits []string
	ids := regexp.MustCompile(`\b[0-9a-f]{40,64}\b`).FindAllString(prompt, maxSharedIDs)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if commit, err := w.pool.Repo.Resolve(id); err == nil {
			commits = append(commits, commit)
		}
	}
	return w.clone.Share(ctx, commits...)
}

// maxSharedIDs keeps the checksums in a lock file's diff from costing time.
const maxSharedIDs = 200

// Tracked tells whether the checked-out commit has a path, and whether the way to it leads through a link.
func (w *Workspace) Tracked(file string) (found, linked bool) {
	dir := ""
	for part := range strings.SplitSeq(path.Clean(file), "/") {
		entries, _ := w.pool.Repo.ListTree(w.checkout.Commit, dir)
		at := slices.IndexFunc(entries, func(entry gitx.TreeEntry) bool { return entry.Name == part })
		if at < 0 || entries[at].Mode == gitx.ModeLink {
			return at >= 0, at >= 0
		}
		dir = path.Join(dir, part)
	}
	return true, false
}
