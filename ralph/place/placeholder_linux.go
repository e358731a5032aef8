package place

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// placeholderTime is the modification time, in Unix seconds, that marks a
// placeholder. An edit by the user clears the mark, and a placeholder that a
// killed run left behind is still known to the next.
const placeholderTime = 86461

// holdPlace makes sure that path exists until release, because only what exists
// can be mounted read-only. Removing it would undo the mount in every sandbox,
// so runs share a lock on it and the last one out removes it.
func holdPlace(path string) (release func(), err error) {
	for {
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
		if errors.Is(err, fs.ErrNotExist) {
			if err := makePlaceholder(path); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, err
			}
			continue
		}
		if err != nil {
			return func() {}, nil //nolint:nilerr // It is there, and is no placeholder.
		}
		if !isPlaceholder(file) {
			_ = file.Close()
			return func() {}, nil
		}
		// Where locks do not work the placeholder stays, which is safe.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_SH)
		if isAt(file, path) {
			return func() { releasePlace(file) }, nil
		}
		_ = file.Close()
	}
}

func releasePlace(file *os.File) {
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil && isPlaceholder(file) && isAt(file, file.Name()) {
		_ = os.Remove(file.Name())
	}
	// Closing is not enough while a fork elsewhere holds a copy of the descriptor.
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}

func isPlaceholder(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.ModTime().Unix() == placeholderTime
}

func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	current, currentErr := os.Lstat(path)
	return openedErr == nil && currentErr == nil && os.SameFile(opened, current)
}

// makePlaceholder makes what means "no settings": an empty directory for a name
// without an extension, an empty object for JSON, and otherwise an empty file.
// It appears whole and marked, or not at all.
func makePlaceholder(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(path), ".git-dex-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	draft := filepath.Join(staging, "draft")
	switch filepath.Ext(path) {
	case "", ".d":
		err = os.Mkdir(draft, 0o700)
	case ".json", ".jsonc":
		err = os.WriteFile(draft, []byte("{}\n"), 0o600)
	default:
		err = os.WriteFile(draft, nil, 0o600)
	}
	if err != nil {
		return err
	}
	if err := os.Chtimes(draft, time.Time{}, time.Unix(placeholderTime, 0)); err != nil {
		return err
	}
	// Neither call replaces what has appeared in the meantime.
	if isDir(draft) {
		return os.Rename(draft, path)
	}
	return os.Link(draft, path)
}
