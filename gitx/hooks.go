package gitx

import (
	"context"
	"slices"
	"strings"
)

// ConfiguredHooks lists the hooks that git's configuration runs for an event.
// A git that is too old for such hooks (before 2.54) is not supported.
func (r *Repo) ConfiguredHooks(ctx context.Context, event string) (names []string, supported bool, err error) {
	out, err := r.exec(ctx, invocation{args: []string{"hook", "list", event}})
	switch {
	case exitedWith(err, 129):
		return nil, false, nil
	case exitedWith(err, 1):
		return nil, true, nil
	}
	return slices.DeleteFunc(splitTerminated(out, "\n"), func(name string) bool { return name == "hook from hookdir" }), true, err
}

// RemoveConfigSection removes a section, if it is there, from the repository's own configuration.
func (r *Repo) RemoveConfigSection(ctx context.Context, section string) error {
	if !slices.ContainsFunc(r.Config, func(s Setting) bool { return hasAnyPrefix(s.Key, section+".") }) {
		return nil
	}
	_, err := r.git(ctx, "config", "--local", "--remove-section", section)
	return err
}

// CheckoutDirs lists the top directories of all the repository's worktrees.
func (r *Repo) CheckoutDirs(ctx context.Context) (dirs []string, err error) {
	out, err := r.git(ctx, "worktree", "list", "--porcelain", "-z")
	for _, line := range splitTerminated(out, "\x00") {
		if dir, found := strings.CutPrefix(line, "worktree "); found {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}
