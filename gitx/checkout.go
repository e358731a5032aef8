package gitx

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Dirty reports whether tracked files, or those of them that are named, have uncommitted changes.
func (r *Repo) Dirty(ctx context.Context, paths ...string) (bool, error) {
	out, err := r.git(ctx, append([]string{"--literal-pathspecs", "status", "--porcelain", "--untracked-files=no", "--"}, paths...)...)
	return out != "", err
}

// IgnoredMatching lists the ignored files that match any of the patterns.
func (r *Repo) IgnoredMatching(ctx context.Context, patterns []string) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range patterns {
		args = append(args, "--exclude="+pattern)
	}
	named, err := r.exec(ctx, invocation{args: args})
	if err != nil || named == "" {
		return nil, err
	}
	out, err := r.exec(ctx, invocation{args: []string{"check-ignore", "-z", "--stdin"}, stdin: strings.NewReader(named)})
	if exitedWith(err, 1) {
		return nil, nil
	}
	return splitTerminated(out, "\x00"), err
}

// Ignored lists ignored paths. An ignored directory is one entry, which ends in a slash.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	out, err := r.exec(ctx, invocation{args: []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}})
	return splitTerminated(out, "\x00"), err
}

// HooksDir is where git looks for this checkout's hooks.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	if r.Config.Get("core.hookspath") == "" {
		return filepath.Join(r.CommonDir, "hooks"), nil
	}
	return r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// Submodule is a submodule that the user has checked out.
type Submodule struct {
	// Path is relative to the top checkout, also for a nested submodule.
	Path   string
	GitDir string
}

func (r *Repo) submodules(ctx context.Context) ([]Submodule, error) {
	if _, err := os.Stat(filepath.Join(r.Root, ".gitmodules")); err != nil {
		return nil, nil //nolint:nilerr // No such file, no submodules.
	}
	out, err := r.git(ctx, "submodule", "--quiet", "foreach", "--recursive",
		`printf '%s\0%s\0' "$displaypath" "$(git rev-parse --absolute-git-dir)"`)
	var submodules []Submodule
	for pair := range slices.Chunk(splitTerminated(out, "\x00"), 2) {
		submodules = append(submodules, Submodule{pair[0], pair[1]})
	}
	return submodules, err
}

// SubmoduleHas reports whether the user's copy of a submodule has a commit.
func (r *Repo) SubmoduleHas(ctx context.Context, path, commit string) bool {
	dir := filepath.Join(r.Root, path)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return false
	}
	_, err := r.exec(ctx, invocation{dir: dir, args: []string{"cat-file", "-e", commit + "^{commit}"}})
	return err == nil
}
