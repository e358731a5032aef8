package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

const setupFile = "setup.json"

// setupState is the last set-up of a workspace.
type setupState struct {
	// Fingerprint covers the commands and the files that they read; it is empty unless they succeeded.
	Fingerprint string
	// Made lists, sorted, the untracked paths that they left. One that ends in a slash is a whole directory.
	Made []string
	// Stamp is how Made looked then.
	Stamp string
	// Folders lists the directories that they made and that are open to the project's own files.
	Folders []string
	// BuiltFrom is the tree, if an install also built the project, as npm's prepare script does.
	BuiltFrom string
}

// SetupError is a set-up command that failed.
type SetupError struct{ Command, Output string }

func (e *SetupError) Error() string { return fmt.Sprintf("the set-up command `%s` failed", e.Command) }

func (w *Workspace) isSetUp() bool { return w.setup.Fingerprint != "" }

// needsSetUp is false if there is nothing to install, and nothing left of an earlier install.
func (w *Workspace) needsSetUp() bool { return len(w.profile.Setup)+len(w.setup.Made) > 0 }

// SetUp makes a workspace that was just reset ready to build. It installs only if it has to.
func (w *Workspace) SetUp(ctx context.Context) error {
	if !w.needsSetUp() {
		return w.copyIncluded(ctx)
	}
	tree, err := w.pool.Repo.TreeOf(w.checkout.Commit)
	if err != nil {
		return err
	}
	fingerprint := ledger.Digest(slices.Concat(w.profile.Setup, w.profile.Inputs, []string{w.pool.IncludedStamp()})...)
	// What an agent installed or patched by hand is in no commit, so no check may rely on it.
	if last := w.setup; last.Fingerprint == fingerprint && (last.BuiltFrom == "" || last.BuiltFrom == tree) {
		now, err := w.disk().stamp(ctx, last.Made, false)
		if err != nil {
			return err
		} else if now == last.Stamp {
			// A reset removes the empty folders.
			return errors.Join(w.disk().makeFolders(ctx, last.Folders), w.copyIncluded(ctx))
		}
	}
	if err := w.forgetSetup(ctx); err != nil {
		return err
	}
	if err := w.copyIncluded(ctx); err != nil {
		return err
	}
	failure := w.install(ctx)
	if _, failed := errors.AsType[*SetupError](failure); failed {
		fingerprint = ""
	} else if failure != nil {
		return failure
	}
	untracked, err := w.clone.Untracked(ctx)
	if err != nil {
		return err
	}
	made, folders, err := w.sortOut(ctx, untracked)
	if err != nil {
		return err
	}
	stamp, err := w.disk().stamp(ctx, made, true)
	if err != nil {
		return err
	}
	w.setup = setupState{Fingerprint: fingerprint, Made: made, Stamp: stamp, Folders: folders}
	if w.pool.Detector.Setup == nil && slices.ContainsFunc(made, isBuildOutput) {
		w.setup.BuiltFrom = tree
	}
	if err := errors.Join(w.clone.Exclude(ctx, made), writeState(w, setupFile, w.setup)); err != nil {
		return err
	}
	return failure
}

// forgetSetup removes what the last set-up made: installers leave a dependency that is no longer declared.
func (w *Workspace) forgetSetup(ctx context.Context) error {
	made := w.setup.Made
	w.setup = setupState{}
	if err := writeState(w, setupFile, w.setup); err != nil || len(made) == 0 {
		return err
	}
	return w.Reset(ctx, w.checkout)
}

func (w *Workspace) install(ctx context.Context) error {
	for _, command := range w.profile.Setup {
		w.pool.Emit.Notef("Setting up workspace %s: %s", filepath.Base(w.home), command)
		output := gitx.NewExcerpt(16 << 10)
		passed, err := w.Shell(ctx, command, w.pool.SetupAccess, output)
		if err != nil {
			return err
		}
		if !passed {
			// In a project with no checks, nothing else would say so.
			w.pool.Emit.Warnf("Set-up failed: %s", command)
			return &SetupError{command, output.String()}
		}
	}
	return nil
}

// IsForeign reports whether a file was copied in or made by set-up, and so must not land.
func (w *Workspace) IsForeign(file string) bool {
	return covers(w.pool.Included, file) || covers(w.setup.Made, file)
}
