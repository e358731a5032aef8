package ralph

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"git-dex/ralph/workspace"
)

// abandonedAfter leaves time for a repository that is on a disk which is not mounted now.
const abandonedAfter = 30 * 24 * time.Hour

// removeAbandoned deletes the state of repositories that are gone and have had no run for long.
// It returns the state directories that it left because they hold edits which are nowhere else.
func removeAbandoned() (left []string) {
	known, _ := KnownRepositories()
	for _, repository := range known {
		enlisted, err := os.Stat(filepath.Join(repository.StateDir, checkoutFile))
		if err != nil || time.Since(enlisted.ModTime()) < abandonedAfter {
			continue
		}
		if _, err := os.Lstat(repository.Checkout); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if workspace.HoldsUnsaved(filepath.Join(repository.StateDir, workspacesDir)) {
			left = append(left, repository.StateDir)
		} else {
			removeTree(repository.StateDir)
		}
	}
	return left
}

// removeTree also removes directories that a tool made read-only. It follows no link.
func removeTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	_, _ = root.Close(), os.RemoveAll(dir)
}
