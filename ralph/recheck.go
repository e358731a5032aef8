package ralph

import (
	"context"
	"fmt"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph/check"
)

// Recheck runs checks on a commit that exists already, and lands nothing. The rejection is nil if they all pass.
func (l *Lander) Recheck(ctx context.Context, commit gitx.Commit, commands []string) ([]check.Result, *Rejection, error) {
	results, err := l.engine.checks.Run(ctx, check.Request{Commit: commit, Branch: l.branch, Commands: commands})
	failed := check.Failed(results)
	if err != nil || len(failed) == 0 {
		return results, nil, err
	}
	return results, rejectionOf(failed), nil
}

// Admit puts a new commit through the repository's commit hooks, which may rewrite it or return a *Rejection.
func (l *Lander) Admit(ctx context.Context, job *Job, work *gitx.Commit) error {
	return l.admit(ctx, job, work)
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
