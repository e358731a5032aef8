package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/config"
)

// IncludeFile names the ignored files that workspaces need, in the syntax of .gitignore.
const IncludeFile = ".worktreeinclude"

// Included lists, sorted, the ignored files that the checkout's IncludeFile names.
func Included(ctx context.Context, repo *gitx.Repo) ([]string, error) {
	text, err := config.ReadCheckoutFile(repo, IncludeFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var patterns []string
	for line := range strings.Lines(text) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "./"); line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	files, err := repo.IgnoredMatching(ctx, patterns)
	files = slices.DeleteFunc(files, func(path string) bool {
		// A dependency's own .env is not what the pattern .env means.
		stray := strings.Contains("/"+path, "/node_modules/") && !strings.Contains(strings.Join(patterns, "\n"), "node_modules")
		return stray || inVirtualEnv(repo.Root, path)
	})
	slices.Sort(files)
	return files, err
}

// IncludeHint points out ignored .env files that workspaces lack, or returns "".
func IncludeHint(ctx context.Context, repo *gitx.Repo) string {
	if _, err := os.Stat(filepath.Join(repo.Root, IncludeFile)); err == nil {
		return ""
	}
	ignored, _ := repo.Ignored(ctx)
	ignored = slices.DeleteFunc(ignored, func(path string) bool {
		return strings.HasSuffix(path, "/") || !strings.HasPrefix(filepath.Base(path), ".env")
	})
	if len(ignored) == 0 {
		return ""
	}
	return fmt.Sprintf("Workspaces lack ignored files, such as %s. If the checks need them, name them in %s; they are never committed.",
		strings.Join(ignored[:min(len(ignored), 5)], ", "), IncludeFile)
}

// inVirtualEnv holds for the files of a Python environment, whose copy would still run the checkout's code.
func inVirtualEnv(root, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, err := os.Stat(filepath.Join(root, dir, "pyvenv.cfg")); err == nil {
			return true
		}
	}
	return false
}

// IncludedStamp changes when an included file does.
func (p *Pool) IncludedStamp() string { return stamp(p.Repo.Root, p.Included) }

func (w *Workspace) copyIncluded(ctx context.Context) error {
	if len(w.pool.Included) == 0 {
		return nil
	}
	var files gitx.Parcel
	for _, file := range w.pool.Included {
		// Overwriting a tracked file would make the user's content an edit, which lands.
		if w.tracks(file) || covers(w.setup.Made, file) {
			continue
		}
		item, err := w.includedAs(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // It is a dead link, or the user has deleted it since the run began.
		} else if err != nil {
			return fmt.Errorf("copy %s, which %s names: %w", file, IncludeFile, err)
		}
		files = append(files, item)
	}
	if err := w.disk().copyIn(ctx, files); err != nil {
		return fmt.Errorf("copy what %s names: %w", IncludeFile, err)
	}
	return w.clone.Exclude(ctx, w.pool.Included)
}

// includedAs is a copy of a file or, for a link to something that the workspace has too, a link to that.
func (w *Workspace) includedAs(file string) (item gitx.Item, err error) {
	checkout := w.pool.Repo.Root
	source, err := filepath.EvalSymlinks(filepath.Join(checkout, file))
	if err != nil {
		return item, err
	}
	target, _ := filepath.Rel(checkout, source)
	if target = filepath.ToSlash(target); target != path.Clean(file) && filepath.IsLocal(target) && (w.tracks(target) || covers(w.pool.Included, target)) {
		link, err := filepath.Rel(filepath.Dir(file), target)
		return gitx.Item{Name: path.Clean(file), Link: link}, err
	}
	return gitx.Item{Name: file, Source: source}, nil
}

func (w *Workspace) tracks(file string) bool {
	_, err := w.pool.Repo.Stat(w.checkout.Commit + ":" + file)
	return err == nil
}
