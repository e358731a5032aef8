package gitx

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Snapshot is a clone's working tree, as a commit in the user's repository.
type Snapshot struct {
	// Commit's parent is the clone's HEAD.
	Commit string
	// DirtySubmodules have changes that no commit can carry.
	DirtySubmodules []string
	// Conflicted lists the paths that were still unmerged.
	Conflicted []string
	// Rebasing says that a rebase is half done. Commit's second parent is then where it began.
	Rebasing bool
	// Stash is the newest stash entry, if there is one.
	Stash string
}

// Snapshot brings everything since base into the user's repository, where git
// verifies each object. The paths in revert stay as they are in base.
func (c Clone) Snapshot(ctx context.Context, base string, revert []string) (Snapshot, error) {
	snapshot, err := c.snapshot(ctx, base, revert)
	// The work is paid for, and a machine may outlive its connection.
	if _, refused := errors.AsType[*Error](err); err != nil && !refused && c.Mirror != nil && ctx.Err() == nil {
		return c.snapshot(ctx, base, revert)
	}
	return snapshot, err
}

func (c Clone) snapshot(ctx context.Context, base string, revert []string) (Snapshot, error) {
	reader, writer := io.Pipe()
	script := Script{Name: "snapshot", Source: embedded("snapshot"), Stdout: writer, OnlyGit: c.selfContained}
	if len(revert) > 0 {
		script.Stdin = strings.NewReader(strings.Join(revert, "\x00"))
	}
	finished := make(chan error, 1)
	go func() {
		_, err := c.run(ctx, script, variable{"base", base}, variable{"has_reverts", flag(len(revert) > 0)}, variable{"message", "Uncommitted changes"})
		writer.Close()
		finished <- err
	}()
	snapshot, err := c.receive(ctx, bufio.NewReader(reader))
	_, _ = io.Copy(io.Discard, reader)
	if scriptErr := <-finished; scriptErr != nil {
		return Snapshot{}, scriptErr
	}
	return snapshot, err
}

func (c Clone) receive(ctx context.Context, stream *bufio.Reader) (snapshot Snapshot, err error) {
	for snapshot.Commit == "" {
		record, err := stream.ReadString(0)
		if err != nil {
			return Snapshot{}, fmt.Errorf("read a workspace's commits: %w", err)
		}
		switch kind, value, _ := strings.Cut(strings.TrimSuffix(record, "\x00"), " "); kind {
		case "dirty":
			snapshot.DirtySubmodules = append(snapshot.DirtySubmodules, value)
		case "conflicted":
			snapshot.Conflicted = append(snapshot.Conflicted, value)
		case "rebasing":
			snapshot.Rebasing = true
		case "stash":
			snapshot.Stash = value
		case "commit":
			snapshot.Commit = value
		}
	}
	if _, err := c.repo.write(ctx, stream, "unpack-objects", "-q", "--strict"); err != nil {
		return Snapshot{}, err
	}
	if snapshot.Stash != "" {
		if snapshot.Stash, err = c.repo.Resolve(snapshot.Stash); err != nil {
			return Snapshot{}, err
		}
	}
	snapshot.Commit, err = c.repo.Resolve(snapshot.Commit)
	return snapshot, err
}
