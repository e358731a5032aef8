package gitx

import (
	"context"
	"path/filepath"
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
