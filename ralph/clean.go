package ralph

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/workspace"
)

// Bounds on what earlier runs leave on disk.
const (
	keptRunLogs     = 30
	keptLogBytes    = 1 << 30
	keptCheckPasses = 2000
)

// tidy puts killed runs on the ledger, so that their cost is known, and deletes old logs and check results.
func (e *Engine) tidy(ctx context.Context) {
	var live []string
	for _, run := range e.unfinishedRuns() {
		if run.Result != event.Interrupted {
			live = append(live, run.ID)
		} else if os.Remove(filepath.Join(e.unfinishedDir(), run.ID)) == nil { // Only one process gets here.
			if err := e.Ledger.AppendAll(ctx, run.entry()); err != nil {
				e.Emit.Warnf("%v", err)
			}
		}
	}
	keepNewest(e.RunDir(""), keptRunLogs, live)
	keepWithin(e.RunDir(""), keptLogBytes, live)
	keepNewest(e.passedDir(), keptCheckPasses, nil)
	removeAbandoned()
}

// keepNewest deletes all but the newest entries of a directory and those named in spared.
func keepNewest(dir string, count int, spared []string) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= count {
		return
	}
	modified := make(map[string]time.Time, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			modified[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return modified[b.Name()].Compare(modified[a.Name()]) })
	for _, entry := range entries[count:] {
		if !slices.Contains(spared, entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// keepWithin deletes the oldest runs' logs until the rest fit. The newest that has ended stays, whatever its size.
func keepWithin(dir string, room int64, live []string) {
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return slices.Contains(live, entry.Name()) })
	for i, entry := range slices.Backward(entries) {
		logs := filepath.Join(dir, entry.Name())
		if room -= sizeOf(logs); room < 0 && i < len(entries)-1 {
			_ = os.RemoveAll(logs)
		}
	}
}

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// Cleaned is what Clean did.
type Cleaned struct {
	Workspaces int `json:"workspaces"`
	// Busy counts the workspaces that a live run holds.
	Busy int `json:"busy"`
	// Unlanded lists the refs and folders of work that has not landed. It is gone only if Dropped.
	Unlanded []string `json:"unlanded"`
	Dropped  bool     `json:"dropped"`
	// Abandoned lists the state directories of deleted repositories that hold unsaved edits. They are never dropped.
	Abandoned []string `json:"abandoned,omitempty"`
}

// Clean deletes workspaces and logs. It drops work that has not landed only if asked to.
func (e *Engine) Clean(ctx context.Context, dropUnlanded bool) (cleaned Cleaned, err error) {
	pool, err := e.openLocalPool(ctx)
	if err != nil {
		return cleaned, err
	}
	defer pool.Close()
	// Logs go first: on a full disk, saving unfinished work needs the room.
	var live []string
	for _, run := range e.unfinishedRuns() {
		live = append(live, run.ID)
	}
	keepNewest(e.RunDir(""), 0, live)
	keepNewest(e.passedDir(), 0, nil)
	if cleaned.Workspaces, cleaned.Busy, err = pool.Remove(ctx); err != nil {
		return cleaned, err
	}
	e.cleanHosts(ctx, &cleaned)
	cleaned.Abandoned = removeAbandoned()
	refs, err := e.Repo.Refs(ctx, finishedRefs, unfinishedRefs, AttemptRefs)
	if err != nil {
		return cleaned, err
	}
	cleaned.Unlanded = []string{}
	for _, ref := range refs {
		cleaned.Unlanded = append(cleaned.Unlanded, ref.Name)
	}
	setAside := workspace.SetAsideDir(pool.Dir)
	if cleaned.Dropped = dropUnlanded; dropUnlanded {
		if len(e.LiveRuns()) > 0 {
			return cleaned, errors.New("a run is at work, and its commits wait under those refs; try again when it has ended")
		}
		return cleaned, errors.Join(e.Repo.DeleteRefs(ctx, cleaned.Unlanded...), os.RemoveAll(setAside))
	}
	if _, err := os.Stat(setAside); err == nil {
		cleaned.Unlanded = append(cleaned.Unlanded, setAside)
	}
	return cleaned, nil
}

// cleanHosts deletes the workspaces of a box whose machines keep them. A host that is down holds up nothing else.
func (e *Engine) cleanHosts(ctx context.Context, cleaned *Cleaned) {
	if e.boxes == nil || !e.boxes.box.Lasts() {
		return
	}
	var removed, busy int
	pool, err := e.boxes.pool()
	if err == nil {
		removed, busy, err = pool.Remove(ctx)
	}
	if err != nil {
		e.Emit.Warnf("Workspaces are left in the box %s; run `git dex clean` again when it answers: %v", e.Settings.Box, err)
	}
	cleaned.Workspaces, cleaned.Busy = cleaned.Workspaces+removed, cleaned.Busy+busy
}
