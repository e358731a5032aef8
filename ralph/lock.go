package ralph

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"git-dex/gitx/ledger"
)

// LocalDir is in the repository's git directory, and holds what must never be shared or written by an agent.
func (e *Engine) LocalDir(name string) string { return filepath.Join(e.Repo.CommonDir, "dex", name) }

// Hold takes a branch for this run, until the engine closes or its process dies.
func (e *Engine) Hold(ctx context.Context, branch string) error {
	e.beginning.Lock()
	defer e.beginning.Unlock()
	if e.held[branch] != nil {
		return nil
	}
	if err := os.MkdirAll(e.LocalDir("locks"), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(e.LocalDir("locks"), ledger.Digest(branch)))
	// A holder that was just killed may take a moment to go.
	wait, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if locked, err := lock.TryLockContext(wait, 20*time.Millisecond); !locked {
		if ctx.Err() != nil || wait.Err() == nil {
			return err
		}
		holder, _ := os.ReadFile(lock.Path() + ".holder")
		return fmt.Errorf("%s is held by %s; wait for it to end, or build on another branch with --branch", branch, holder)
	}
	e.held[branch] = lock
	e.awaitKilledWriters(ctx)
	holder := fmt.Sprintf("`git dex %s` (run %s, pid %d, since %s)", e.options.Command, ShortRunID(e.RunID()), os.Getpid(), time.Now().Format(time.TimeOnly))
	return os.WriteFile(lock.Path()+".holder", []byte(holder), 0o666)
}

// awaitKilledWriters lets git finish what a killed run began. A batch has waited once; its own writers may never pause.
func (e *Engine) awaitKilledWriters(ctx context.Context) {
	if e.options.batch == nil {
		e.Repo.AwaitWriters(ctx)
	}
}
