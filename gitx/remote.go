package gitx

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Remotes lists the configured remotes.
func (r *Repo) Remotes(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "remote")
	return splitTerminated(out, "\n"), err
}

// ChooseRemote checks a remote's name. For "" it picks the current branch's remote, else origin, else the only one.
func (r *Repo) ChooseRemote(ctx context.Context, name string) (string, error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return "", err
	}
	if len(remotes) == 0 {
		return "", Usagef("this repository has no remote; add one with `git remote add origin URL`")
	}
	if name != "" {
		if !slices.Contains(remotes, name) {
			return "", Usagef("there is no remote %q; name one of these: %s", name, strings.Join(remotes, ", "))
		}
		return name, nil
	}
	branch, err := r.CurrentBranch(ctx)
	for _, usual := range []string{r.Config.Get("branch." + branch + ".remote"), "origin"} {
		if slices.Contains(remotes, usual) {
			return usual, err
		}
	}
	if len(remotes) > 1 {
		return "", Usagef("there are several remotes; name one of these: %s", strings.Join(remotes, ", "))
	}
	return remotes[0], err
}

// FetchRequest copies one ref of a remote to one ref here.
type FetchRequest struct {
	Remote, Ref, Into string
	// Whole gets every object, also in a partial clone.
	Whole bool
}

// Fetch returns what the remote's ref points at, or ErrNotFound if it has no such ref. No other ref here moves.
func (r *Repo) Fetch(ctx context.Context, request FetchRequest) (string, error) {
	args := []string{"-c", durable, "fetch", "--quiet", "--no-tags", "--no-prune", "--refmap=",
		"--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"}
	if request.Whole {
		args = append(args, "--no-filter")
	}
	args = append(args, "--", request.Remote, "+"+request.Ref+":"+request.Into)
	_, err := r.exec(ctx, invocation{args: args, foreground: true, env: []string{"LC_ALL=C"}})
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, "couldn't find remote ref") {
		return "", ErrNotFound
	} else if err != nil {
		return "", err
	}
	fetched, err := r.Stat(request.Into)
	return fetched.ID, err
}

// PushRequest points one ref of a remote at a commit.
type PushRequest struct {
	Remote, Commit, Ref string
	// Lease, if set, is the commit that the push may replace. Without it the push must be a fast-forward.
	Lease string
}

// Push runs the user's pre-push hook, as any push does. It returns ErrMoved if the remote has other commits than expected.
func (r *Repo) Push(ctx context.Context, request PushRequest) error {
	args := []string{"-c", "remote." + request.Remote + ".mirror=false", "push", "--porcelain", "--no-follow-tags"}
	if request.Lease != "" {
		args = append(args, "--force-with-lease="+request.Ref+":"+request.Lease)
	}
	out, err := r.exec(ctx, invocation{args: append(args, "--", request.Remote, request.Commit+":"+request.Ref), foreground: true})
	if err != nil && strings.Contains(out, "\t[rejected]") {
		return ErrMoved
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		// A remote's reason for refusing is on stdout.
		if _, reason, refused := strings.Cut(out, "\t[remote rejected] "); refused {
			reason, _, _ = strings.Cut(reason, "\n")
			failure.Stderr += " " + reason
		}
	}
	return err
}
