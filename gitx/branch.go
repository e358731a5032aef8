package gitx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ObstructedError means that the user's own work keeps a branch from moving.
type ObstructedError struct {
	Branch, Reason string
}

func (e *ObstructedError) Error() string {
	return fmt.Sprintf("your checkout keeps %s from moving: %s", e.Branch, e.Reason)
}

// Switch checks out a branch, and carries uncommitted changes along untouched.
func (r *Repo) Switch(ctx context.Context, branch string) error {
	if err := r.needRoomToMove(ctx, r.Root, "HEAD", BranchRef(branch)); err != nil {
		return err
	}
	_, err := r.exec(ctx, invocation{atomic: true, args: []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--", branch}})
	if err == nil {
		return nil
	}
	if now, _ := r.CurrentBranch(ctx); now == branch {
		return nil // A post-checkout hook's failure becomes git's, though the switch is made.
	}
	return err
}

// CheckoutOf returns the worktree that has the branch checked out, or "", and the branch's tip.
func (r *Repo) CheckoutOf(ctx context.Context, branch string) (dir, tip string, err error) {
	ref := BranchRef(branch)
	out, err := r.git(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", ref)
	rest, found := strings.CutPrefix(out, ref+" ")
	if !found {
		return "", "", err
	}
	tip, dir, _ = strings.Cut(rest, " ")
	if _, err := os.Stat(dir); err != nil {
		dir = ""
	}
	return dir, tip, nil
}

// beingRebased reports whether any worktree is in the middle of rebasing the branch.
func (r *Repo) beingRebased(branch string) bool {
	gitDirs := []string{r.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, worktree := range linked {
		gitDirs = append(gitDirs, filepath.Join(r.CommonDir, "worktrees", worktree.Name()))
	}
	for _, gitDir := range gitDirs {
		for _, backend := range []string{"rebase-merge", "rebase-apply"} {
			if name, _ := os.ReadFile(filepath.Join(gitDir, backend, "head-name")); strings.TrimSpace(string(name)) == BranchRef(branch) {
				return true
			}
		}
	}
	return false
}

// FastForward moves a branch from old to a descendant, and with it the files of
// the worktree that has it checked out. It returns ErrMoved or an
// *ObstructedError if it moved nothing. Once begun, it is not cancelled.
func (r *Repo) FastForward(ctx context.Context, branch, old, id string) error {
	return r.move(ctx, branch, old, id, "git-dex: land", func(ctx context.Context, dir string) error {
		return r.mergeInto(ctx, dir, branch, id)
	})
}

// MoveBranch is FastForward to any commit.
func (r *Repo) MoveBranch(ctx context.Context, branch, old, id string) error {
	const reason = "git-dex: move"
	return r.move(ctx, branch, old, id, reason, func(ctx context.Context, dir string) error {
		_, err := r.exec(ctx, invocation{dir: dir, atomic: true,
			env: []string{"LC_ALL=C", "GIT_REFLOG_ACTION=" + reason, "DEX_BRANCH=" + branch, "DEX_OLD=" + old, "DEX_NEW=" + id},
			args: []string{
				"-c", durable, "-c", quietRefs, "-c", "submodule.recurse=false", "-c", "alias.dex-move=!" + moveScript, "dex-move",
			}})
		return err
	})
}

// moveScript runs as one git process, so that it ends even if git-dex is killed. It goes by way of a detached HEAD
// because only switch spares ignored files, and only update-ref compares before it writes. A failing post-checkout
// hook from the config fails a switch that was made.
const moveScript = `ref=refs/heads/$DEX_BRANCH
test "$(git symbolic-ref -q HEAD)" = "$ref" || { echo "another branch was just checked out" >&2; exit 1; }
git switch --quiet --no-overwrite-ignore --detach "$DEX_NEW" || ! git symbolic-ref -q HEAD >/dev/null || exit 1
git update-ref -m "$GIT_REFLOG_ACTION" "$ref" "$DEX_NEW" "$DEX_OLD" && git symbolic-ref HEAD "$ref" && exit
git switch --quiet --no-overwrite-ignore --no-guess -- "$DEX_BRANCH"
exit 1`

// move calls withFiles if a worktree has the branch checked out; its dir is "" for this one.
func (r *Repo) move(ctx context.Context, branch, old, id, reason string, withFiles func(ctx context.Context, dir string) error) error {
	ctx = context.WithoutCancel(ctx)
	for attempt := 0; ; attempt++ {
		dir, tip, err := r.CheckoutOf(ctx, branch)
		switch {
		case err != nil:
			return err
		case tip == id:
			return nil
		case tip != old:
			return ErrMoved
		case r.beingRebased(branch):
			return &ObstructedError{branch, "it is being rebased"}
		case dir == "":
			return r.SwapRef(ctx, BranchRef(branch), old, id, reason)
		}
		if err := r.needRoomToMove(ctx, dir, old, id); err != nil {
			return err
		}
		if dir == r.Root {
			dir = ""
		}
		err = withFiles(ctx, dir)
		failure, refused := errors.AsType[*Error](err)
		if !refused {
			if err == nil && r.movedFrom(BranchRef(branch), id) {
				return ErrMoved
			}
			return err
		}
		// An editor may hold the index for a moment, or the user may just have switched or committed.
		if attempt >= 1 && !strings.Contains(failure.Stderr, ".lock") || attempt == 20 {
			return &ObstructedError{branch, obstacle(failure.Stderr)}
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (r *Repo) mergeInto(ctx context.Context, dir, branch, id string) error {
	// A merge moves whichever branch is checked out at that instant. Demanding a signature
	// that cannot verify, and waiving it for this branch alone, makes any other refuse.
	_, err := r.exec(ctx, invocation{dir: dir, atomic: true,
		env: []string{"LC_ALL=C", "GIT_REFLOG_ACTION=git-dex", "DEX_MERGE_OPTIONS=--no-verify-signatures"},
		args: []string{
			"-c", "merge.verifySignatures=true", "-c", "gpg.program=false", "-c", "gpg.ssh.program=false", "-c", "gpg.x509.program=false",
			"-c", quietRefs, "-c", "maintenance.auto=false", "-c", "submodule.recurse=false",
			"--config-env=branch." + branch + ".mergeOptions=DEX_MERGE_OPTIONS",
			"merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", id,
		}})
	return err
}

// obstacle shortens git's complaint to the files that it lists, if it lists any.
func obstacle(stderr string) string {
	var files []string
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "\t") {
			files = append(files, strings.TrimSpace(line))
		}
	}
	if len(files) == 0 {
		first, _, _ := strings.Cut(stderr, "\n")
		return first
	}
	return "uncommitted changes to " + strings.Join(files[:min(len(files), 10)], ", ") + " would be overwritten"
}
