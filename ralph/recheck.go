package ralph

import (
	"context"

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
