package gitx

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// NoSpace is how programs report a full disk.
const NoSpace = "No space left on device"

// lastRoom is so little free space that a disk counts as full.
const lastRoom = 256 << 10

// NeedRoom returns an error that wraps ENOSPC if the disk of dir is full, or would be after that many more bytes.
func NeedRoom(dir string, bytes int64) error {
	if free, known := freeSpace(dir); known && free < bytes+lastRoom {
		return fmt.Errorf("write in %s: %w", dir, syscall.ENOSPC)
	}
	return nil
}

// blameDisk replaces a failure that a full disk caused, so that no caller takes it for git's
// refusal. Git often leaves the cause out, as in "unable to write new index file".
func (r *Repo) blameDisk(failure *Error) error {
	if strings.Contains(failure.Stderr, NoSpace) || strings.Contains(failure.Stderr, "write") && NeedRoom(r.CommonDir, 0) != nil {
		return fmt.Errorf("write in %s: %w", r.CommonDir, syscall.ENOSPC)
	}
	return failure
}

// needRoomToMove refuses a change of a checkout that the disk cannot hold: git would
// stop halfway, and leave files that look like the user's own edits.
func (r *Repo) needRoomToMove(ctx context.Context, dir, from, to string) error {
	const plenty, block = 4 << 30, 4 << 10
	if NeedRoom(dir, plenty) == nil && NeedRoom(r.CommonDir, plenty) == nil {
		return nil
	}
	changes, err := r.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	var bytes int64
	if index, err := os.Stat(filepath.Join(r.CommonDir, "index")); err == nil {
		bytes = index.Size()
	}
	if err := NeedRoom(r.CommonDir, bytes); err != nil {
		return err
	}
	for _, change := range changes {
		if change.New.HasContent() {
			blob, _ := r.Stat(change.New.Blob)
			bytes += blob.Size + block
		}
	}
	return NeedRoom(dir, bytes)
}
