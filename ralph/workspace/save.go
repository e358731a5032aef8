package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"git-dex/gitx"
)

const unfinishedFile = "unfinished.json"

// Unfinished says where the edits in a workspace go if their job never collects them.
type Unfinished struct {
	// Start is the commit that the job began from.
	Start string
	Ref   string
}

// Begin notes on disk that an agent is about to edit, so that even a crash loses nothing.
func (w *Workspace) Begin(work Unfinished) error { return writeState(w, unfinishedFile, work) }

// End notes that the edits are safe in the user's repository.
func (w *Workspace) End() error { return os.Remove(filepath.Join(w.home, unfinishedFile)) }

// Save pins the edits of a job that began and did not end, if there are any.
func (w *Workspace) Save(ctx context.Context) error {
	work, found := readState[Unfinished](w, unfinishedFile)
	if !found {
		return nil
	}
	if w.InBox() && w.clone.Mirror == nil {
		// A host may still hold what an earlier run left.
		if err := w.attach(ctx); err != nil {
			return err
		}
	}
	if w.InBox() && !w.clone.Mirror.Has(work.Start) {
		w.pool.Emit.Warnf("The box in which an agent was working is gone, and with it any unfinished edits")
		return w.End()
	}
	repo := w.pool.Repo
	snapshot, err := w.clone.Snapshot(ctx, work.Start, nil)
	if _, broken := errors.AsType[*gitx.Error](err); broken {
		return w.setAside(ctx, err)
	} else if err != nil {
		return err
	}
	before, _ := repo.TreeOf(work.Start)
	if after, _ := repo.TreeOf(snapshot.Commit); after != before {
		if err := w.pin(ctx, work, snapshot.Commit); err != nil {
			return err
		}
	}
	return w.End()
}

// pin points the work's ref at a snapshot, less the files that no commit may hold.
func (w *Workspace) pin(ctx context.Context, work Unfinished, commit string) error {
	repo := w.pool.Repo
	changes, err := repo.Changes(ctx, work.Start, commit)
	if err != nil {
		return err
	}
	var foreign []string
	changes = slices.DeleteFunc(changes, func(change gitx.Change) bool {
		drop := !change.Old.Exists() && w.IsForeign(change.New.Path)
		if drop {
			foreign = append(foreign, change.New.Path)
		}
		return drop
	})
	if len(changes) == 0 {
		return nil
	}
	if len(foreign) > 0 {
		snapshot, err := w.clone.Snapshot(ctx, work.Start, foreign)
		if err != nil {
			return err
		}
		commit = snapshot.Commit
	}
	// Any of the agent's own commits may hold such a file too.
	if len(foreign)+len(w.pool.Included) > 0 {
		tree, err := repo.TreeOf(commit)
		if err != nil {
			return err
		}
		folded, err := repo.MakeCommit(ctx, gitx.CommitRequest{Tree: tree, Parents: []string{work.Start}, Message: "Unfinished work"})
		if err != nil {
			return err
		}
		commit = folded.ID
	}
	if err := repo.SetRef(ctx, work.Ref, commit); err != nil {
		return err
	}
	w.pool.Emit.Notef("Saved unfinished work at %s", work.Ref)
	return w.clone.ImportLFS(ctx, changes)
}

// SetAsideDir holds, beside the workspaces, the files of clones that git could not read.
func SetAsideDir(poolDir string) string { return filepath.Join(filepath.Dir(poolDir), "unreadable") }

// setAside keeps the files of a clone that git cannot save.
func (w *Workspace) setAside(ctx context.Context, cause error) error {
	if err := os.MkdirAll(SetAsideDir(w.pool.Dir), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(SetAsideDir(w.pool.Dir), "")
	if err == nil {
		err = w.disk().keep(ctx, dir)
	}
	if err != nil {
		return fmt.Errorf("save unfinished work: %w", errors.Join(cause, err))
	}
	w.pool.Emit.Warnf("Unfinished work could not be committed (%v). Its files are in %s", cause, dir)
	return w.End()
}

// Salvage saves the edits that interrupted runs left in any workspace.
func (p *Pool) Salvage(ctx context.Context) error {
	_, err := p.each(ctx, func(home string) bool {
		_, err := os.Stat(filepath.Join(home, unfinishedFile))
		return err == nil
	}, func(w *Workspace) error { return w.Save(ctx) })
	return err
}

// HoldsUnsaved reports whether a pool's directory, that of a box beside it, or the set-aside one has edits that no ref holds.
func HoldsUnsaved(poolDir string) bool {
	parent, pools := filepath.Split(poolDir)
	// The pattern is relative, since a path may have characters that are special in one.
	begun, _ := fs.Glob(os.DirFS(parent), pools+"*/*/"+unfinishedFile)
	setAside, _ := os.ReadDir(SetAsideDir(poolDir))
	return len(begun)+len(setAside) > 0
}
