package ralph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/workspace"
)

// collect reads a workspace's result, less the changes that may never land.
func (l *Lander) collect(ctx context.Context, job *Job, w *workspace.Workspace, start, base string) (Draft, error) {
	var dropped, conflicted []string
	for range 2 {
		snapshot, err := w.Git().Snapshot(ctx, base, dropped)
		if _, refused := errors.AsType[*gitx.Error](err); refused && !isDiskFull(err) {
			return Draft{}, fmt.Errorf("%w: it left files that git cannot commit (%s)", errUnusable, oneLine(err.Error(), 300))
		} else if err != nil {
			return Draft{}, err
		}
		if snapshot.Stash != "" {
			if err := l.engine.Repo.SetRef(ctx, job.Shelf.Unfinished(), snapshot.Stash); err != nil {
				return Draft{}, err
			}
		}
		if snapshot.Rebasing {
			return Draft{}, fmt.Errorf("%w: it left a rebase half done", errUnusable)
		}
		conflicted = append(conflicted, snapshot.Conflicted...)
		if len(snapshot.DirtySubmodules) > 0 {
			return Draft{}, fmt.Errorf("%w: it edited files in the submodule %s, which a commit here cannot carry", errUnusable, snapshot.DirtySubmodules[0])
		}
		draft, err := l.readDraft(ctx, snapshot.Commit, start, base)
		if err != nil {
			return Draft{}, err
		}
		forbidden, err := l.spareGiven(job, base, draft.Tree, distinct(forbiddenPaths(job, w, draft.Changes), l.strayPrograms(draft)))
		if err != nil {
			return Draft{}, err
		}
		if len(forbidden) > 0 {
			dropped = forbidden
			continue
		}
		if len(dropped) > 0 {
			l.engine.Emit.Warnf("Dropped an agent's changes to %s, which never land", oneLine(strings.Join(dropped, ", "), 200))
			draft.Divisible = false
		}
		if err := l.strandedSubmodule(ctx, draft.Changes); err != nil {
			return Draft{}, err
		}
		draft.conflicted = conflicted
		return draft, l.importSteps(ctx, job, w, &draft)
	}
	return Draft{}, fmt.Errorf("%w: its changes to %s could not be dropped", errUnusable, dropped[0])
}

// importSteps brings in the LFS content of the result, and of the commits that may land before it.
func (l *Lander) importSteps(ctx context.Context, job *Job, w *workspace.Workspace, draft *Draft) error {
	changes := draft.Changes
	for _, commit := range draft.Commits {
		if !draft.Divisible || commit.Tree == draft.Tree {
			continue
		}
		step, err := l.engine.Repo.Changes(ctx, draft.Base, commit.Tree)
		if err != nil {
			return err
		}
		draft.Divisible = len(forbiddenPaths(job, w, step)) == 0 && l.strandedSubmodule(ctx, step) == nil
		changes = slices.Concat(changes, step)
	}
	return w.Git().ImportLFS(ctx, changes)
}

// strandedSubmodule refuses a pointer that nobody could check out, not even the workspace of a repair.
func (l *Lander) strandedSubmodule(ctx context.Context, changes []gitx.Change) error {
	for _, change := range changes {
		if file := change.New; file.Mode == gitx.ModeSubmodule && !l.engine.Repo.SubmoduleHas(ctx, file.Path, file.Blob) {
			return fmt.Errorf("%w: it pointed the submodule %s at %s, a commit that exists in no copy of it in the checkout",
				errUnusable, file.Path, gitx.ShortID(file.Blob))
		}
	}
	return nil
}

// leftoverConflict refuses the markers of a merge that the agent began and did not settle.
func (l *Lander) leftoverConflict(draft Draft) error {
	for _, change := range draft.Changes {
		file := change.New
		if slices.Contains(draft.conflicted, file.Path) && l.markers(file.Blob)['<'] > l.markers(change.Old.Blob)['<'] {
			return fmt.Errorf("%w: it left a conflict in %s", errUnusable, file.Path)
		}
	}
	return nil
}

func forbiddenPaths(job *Job, w *workspace.Workspace, changes []gitx.Change) []string {
	var paths []string
	for _, change := range changes {
		path := change.New.Path
		top, _, _ := strings.Cut(path, "/")
		if strings.EqualFold(top, config.Dir) || path == workspace.IncludeFile || slices.Contains(job.Frozen, path) || !change.Old.Exists() && w.IsForeign(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// spareGiven takes from the paths to drop those that are as the job was given them.
// Dropping one that the agent has changed again would lose a person's change, so that is refused.
func (l *Lander) spareGiven(job *Job, base, result string, paths []string) ([]string, error) {
	if job.Given == "" {
		return paths, nil
	}
	same := func(tree, path string) bool {
		given, _ := l.engine.Repo.Stat(job.Given + ":" + path)
		other, _ := l.engine.Repo.Stat(tree + ":" + path)
		return given.ID == other.ID
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return same(result, path) })
	if at := slices.IndexFunc(paths, func(path string) bool { return !same(base, path) }); at >= 0 {
		return nil, fmt.Errorf("%w: it changed %s, which only a person may", errUnusable, paths[at])
	}
	return paths, nil
}

// programMagic starts the executables of Linux, macOS and Windows.
var programMagic = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00"}

// strayPrograms lists new compiled programs that the agent did not commit, such as the one that `go build` leaves.
func (l *Lander) strayPrograms(draft Draft) []string {
	repo := l.engine.Repo
	var paths []string
	for _, change := range draft.Changes {
		file := change.New
		if change.Old.Exists() || file.Mode != "100755" {
			continue
		}
		committed := slices.ContainsFunc(draft.Commits, func(commit gitx.Commit) bool {
			_, err := repo.Stat(commit.Tree + ":" + file.Path)
			return err == nil
		})
		if start, _ := repo.Read(file.Blob, 4); !committed && slices.Contains(programMagic, string(start.Content)) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
