package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otiai10/copy"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/gitx/ledger"
	"git-dex/ralph/place"
)

const setupFile = "setup.json"

// setupState is the last set-up of a workspace.
type setupState struct {
	// Fingerprint covers the commands and the files that they read; it is empty unless they succeeded.
	Fingerprint string
	// Made lists the untracked paths that they left.
	Made []string
}

// SetupError is a set-up command that failed.
type SetupError struct{ Command, Output string }

func (e *SetupError) Error() string { return fmt.Sprintf("the set-up command `%s` failed", e.Command) }

// SetUp makes a workspace that was just reset ready to build. It installs only if it has to.
func (w *Workspace) SetUp(ctx context.Context) error {
	if err := w.copyIncluded(ctx); err != nil {
		return err
	}
	fingerprint := ledger.Digest(slices.Concat(w.profile.Setup, w.profile.Inputs)...)
	if len(w.profile.Setup) == 0 || w.setup.Fingerprint == fingerprint && !slices.ContainsFunc(w.setup.Made, w.lacks) {
		return nil
	}
	w.setup.Fingerprint = ""
	if err := writeState(w, setupFile, w.setup); err != nil {
		return err
	}
	var failure error
	for _, command := range w.profile.Setup {
		w.pool.Emit.Notef("Setting up a workspace: %s", command)
		output := gitx.NewExcerpt(16 << 10)
		passed, err := w.Shell(ctx, command, place.Access{Credentials: true}, output)
		if err != nil {
			return err
		}
		if !passed {
			fingerprint, failure = "", &SetupError{command, output.String()}
			break
		}
	}
	made, err := w.clone.Untracked(ctx)
	if err != nil {
		return err
	}
	made = slices.DeleteFunc(made, func(path string) bool {
		return w.isIncluded(path) || slices.Contains(w.profile.Caches, strings.TrimSuffix(path, "/"))
	})
	w.setup = setupState{fingerprint, made}
	return errors.Join(failure, w.clone.Exclude(ctx, made), writeState(w, setupFile, w.setup))
}

func (w *Workspace) lacks(path string) bool {
	_, err := os.Lstat(filepath.Join(w.Dir(), path))
	return err != nil
}

// isIncluded also holds for a directory, written with a slash, that has an included file.
func (w *Workspace) isIncluded(path string) bool {
	at, found := slices.BinarySearch(w.pool.Included, path)
	return found || strings.HasSuffix(path, "/") && at < len(w.pool.Included) && strings.HasPrefix(w.pool.Included[at], path)
}

// IsForeign reports whether a file was copied in or made by set-up, and so must not land.
func (w *Workspace) IsForeign(path string) bool {
	return w.isIncluded(path) || slices.ContainsFunc(w.setup.Made, func(made string) bool {
		return path == made || strings.HasSuffix(made, "/") && strings.HasPrefix(path, made)
	})
}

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

func (w *Workspace) copyIncluded(ctx context.Context) error {
	if len(w.pool.Included) == 0 {
		return nil
	}
	// This runs unconfined, so it must not follow a link that a commit holds.
	root, err := os.OpenRoot(w.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range w.pool.Included {
		source := filepath.Join(w.pool.Repo.Root, path)
		want, err := os.Lstat(source)
		if err != nil {
			continue // The user has deleted it since the run began.
		}
		if have, err := root.Lstat(path); err == nil && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()) {
			continue
		}
		err = errors.Join(root.MkdirAll(filepath.Dir(path), 0o777), root.RemoveAll(path))
		if err == nil {
			err = copy.Copy(source, filepath.Join(w.Dir(), path), copy.Options{PreserveTimes: true, OnSymlink: w.onSymlink})
		}
		if err != nil {
			return fmt.Errorf("copy %s, which %s names: %w", path, IncludeFile, err)
		}
	}
	return w.clone.Exclude(ctx, w.pool.Included)
}

// onSymlink keeps a link within the checkout as a link, and copies the target of one that leaves it.
func (w *Workspace) onSymlink(link string) copy.SymlinkAction {
	if target, err := filepath.EvalSymlinks(link); err == nil && !strings.HasPrefix(target, w.pool.Repo.Root+string(filepath.Separator)) {
		return copy.Deep
	}
	return copy.Shallow
}
