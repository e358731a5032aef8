package gitx

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TakeFiles returns a tree like the given one, in which the paths are as another tree has them, or lacks them.
func (r *Repo) TakeFiles(ctx context.Context, tree, from string, paths []string) (string, error) {
	changes, err := r.Changes(ctx, tree, from)
	changes = slices.DeleteFunc(changes, func(change Change) bool { return !slices.Contains(paths, change.New.Path) })
	if err != nil || len(changes) == 0 {
		return tree, err
	}
	var entries strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", change.New.Mode, change.New.Blob, change.New.Path)
	}
	dir, err := os.MkdirTemp("", "git-dex-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var out string
	for _, args := range [][]string{{"read-tree", tree}, {"update-index", "-z", "--index-info"}, {"write-tree"}} {
		out, err = r.exec(ctx, invocation{
			args:  append([]string{"-c", durable, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...),
			env:   []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")},
			stdin: strings.NewReader(entries.String()),
		})
		if err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(out), nil
}
