package gitx

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// submodule is one that the user's checkout declares.
type submodule struct {
	// parent is relative to the top checkout, and path to parent.
	parent, path string
	// gitDir is empty unless the user has checked it out.
	gitDir string
}

// submodules lists those below parent, outer ones first. Unlike `git submodule`, it is not stopped by an undeclared one.
func (r *Repo) submodules(ctx context.Context, parent string) ([]submodule, error) {
	text, err := os.ReadFile(filepath.Join(r.Root, parent, ".gitmodules"))
	if err != nil {
		return nil, nil //nolint:nilerr // No such file, no submodules.
	}
	declared, err := r.ParseConfig(ctx, string(text))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path.Join(parent, ".gitmodules"), err)
	}
	var all []submodule
	for _, setting := range declared {
		found := submodule{parent: parent, path: path.Clean(setting.Value)}
		if !strings.HasSuffix(setting.Key, ".path") || !filepath.IsLocal(found.path) || found.path == "." {
			continue
		}
		var nested []submodule
		full := path.Join(parent, found.path)
		if dir := filepath.Join(r.Root, full); isCheckout(dir) {
			out, err := r.exec(ctx, invocation{dir: dir, args: []string{"rev-parse", "--path-format=absolute", "--git-common-dir"}})
			if err != nil {
				return nil, err
			}
			found.gitDir = strings.TrimSuffix(out, "\n")
			if nested, err = r.submodules(ctx, full); err != nil {
				return nil, err
			}
		}
		all = append(append(all, found), nested...)
	}
	return all, nil
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// submoduleCalls calls a script's function `submodule PATH PARENT PATH_IN_PARENT GIT_DIR` for each one.
func (c Clone) submoduleCalls() string {
	var calls strings.Builder
	for _, s := range c.submodules {
		if c.Mirror != nil && s.gitDir != "" {
			s.gitDir = path.Join(c.Mirror.dir, s.folder())
		}
		calls.WriteString(Quote("submodule", path.Join(s.parent, s.path), s.parent, s.path, s.gitDir) + "\n")
	}
	return calls.String()
}

// SubmoduleHas reports whether the user's copy of a submodule has a commit.
func (r *Repo) SubmoduleHas(ctx context.Context, path, commit string) bool {
	dir := filepath.Join(r.Root, path)
	if !isCheckout(dir) {
		return false
	}
	_, err := r.exec(ctx, invocation{dir: dir, args: []string{"cat-file", "-e", commit + "^{commit}"}})
	return err == nil
}
