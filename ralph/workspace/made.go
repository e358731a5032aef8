package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// dependencyDirs belong to an installer, with all that they will ever hold.
	dependencyDirs = []string{"node_modules", ".venv", "*.egg-info"}
	// installerFiles come of an install, and do not depend on the project's code.
	installerFiles = []string{".yarn", ".pnp.*", ".pnpm-store", ".husky", "_version.py", "version.py"}
	// timedCaches trust a source file of the same size and second, and so can pass a broken commit.
	timedCaches = []string{"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
	// scratchDirs are where tools write among the dependencies as they run.
	scratchDirs = []string{"__pycache__", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}
)

// maxListed is the most files of a new directory that are remembered one by one.
const maxListed = 200

// named reports whether any part of a path matches one of the patterns.
func named(file string, patterns []string) bool {
	for part := range strings.SplitSeq(file, "/") {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, part); matched {
				return true
			}
		}
	}
	return false
}

func isBuildOutput(file string) bool {
	return !named(file, dependencyDirs) && !named(file, installerFiles)
}

// covers reports whether a sorted list holds the file or a directory above it.
func covers(sorted []string, file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		for _, entry := range []string{file, file + "/"} {
			if _, found := slices.BinarySearch(sorted, entry); found {
				return true
			}
		}
	}
	return false
}

// sortOut picks from the untracked paths those that set-up made and that may be kept.
func (w *Workspace) sortOut(ctx context.Context, untracked []string) (made, folders []string, err error) {
	untracked = slices.DeleteFunc(untracked, func(entry string) bool { return slices.Contains(w.profile.Caches, strings.TrimSuffix(entry, "/")) })
	list, err := w.disk().browse(ctx, slices.DeleteFunc(slices.Clone(untracked), staysWhole))
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range untracked {
		files, dirs := unfold(list, entry)
		made, folders = append(made, files...), append(folders, dirs...)
	}
	made = slices.DeleteFunc(made, func(file string) bool { return covers(w.pool.Included, file) || named(file, timedCaches) })
	slices.Sort(made)
	return made, folders, nil
}

func staysWhole(entry string) bool {
	return !strings.HasSuffix(entry, "/") || named(entry, dependencyDirs) || named(entry, timedCaches)
}

// unfold lists what a small directory holds, so that an agent's new files beside those still land.
func unfold(list lister, entry string) (files, dirs []string) {
	if staysWhole(entry) {
		return []string{entry}, nil
	}
	children, err := list(entry)
	for _, child := range children {
		innerFiles, innerDirs := unfold(list, entry+child)
		files, dirs = append(files, innerFiles...), append(dirs, innerDirs...)
		if name := strings.TrimSuffix(child, "/"); len(files) > maxListed || name == ".git" || name == "pyvenv.cfg" {
			return []string{entry}, nil
		}
	}
	if err != nil {
		return []string{entry}, nil
	}
	return files, append(dirs, entry)
}

// stamp digests the name, size and time of each file at or below the paths.
func stamp(root string, paths []string) string {
	digest := sha256.New()
	for _, top := range paths {
		top = filepath.Join(root, top)
		_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				if slices.Contains(scratchDirs, entry.Name()) {
					return fs.SkipDir
				}
				return nil
			}
			fmt.Fprintf(digest, "%s\x00", file[len(root):])
			if info, err := os.Stat(file); err == nil && !info.IsDir() {
				fmt.Fprintln(digest, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return hex.EncodeToString(digest.Sum(nil))
}
