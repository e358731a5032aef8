package ralph

import (
	"context"
	"errors"
	"fmt"

	"git-dex/gitx"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
)

// errDropped means that the user took a group's commit off the branch while the run went on.
var errDropped = errors.New("was dropped from the branch")

// holdsDependencies refuses a commit whose history has lost a group that this one builds on.
func (r *run) holdsDependencies(ctx context.Context, group plan.Group, commit string) error {
	if len(group.Depends) == 0 || r.plainlyHolds(group, commit) {
		return nil
	}
	now, err := r.engine.progress(ctx, r.plan, commit)
	if err != nil {
		return err
	}
	for _, id := range group.Depends {
		if !now.isDone(id) {
			return fmt.Errorf("it depends on task %s, which %w", id, errDropped)
		}
	}
	return nil
}

// plainlyHolds spares a search of the whole history for each group, for as long as the branch has only grown.
func (r *run) plainlyHolds(group plan.Group, commit string) bool {
	landedNow := map[string]bool{}
	for _, id := range group.Depends {
		landedNow[id] = !r.target.isDone(id)
	}
	var keys []string
	for _, other := range r.plan.Groups {
		if landedNow[other.ID] {
			keys = append(keys, other.Key)
		}
	}
	const usersCommits = 100
	return r.lineage.holds(r.engine.Repo, r.plan.Name, commit, r.target.tip, len(r.plan.Groups)+usersCommits, keys)
}

// recount reads the groups' commits from the branch again, since the user may have amended or dropped some.
func (r *run) recount(ctx context.Context, built *Built, tip string) (err error) {
	if r.target.progress, err = r.engine.progress(ctx, r.plan, tip); err != nil {
		return err
	}
	for i := range built.Groups {
		status := &built.Groups[i]
		if status.State != event.Done {
			continue
		}
		was := status.Commit
		if status.Commit = r.target.done[status.ID]; !r.target.isDone(status.ID) {
			status.State = event.Open
			r.announce(*status, errDropped.Error())
			built.Problems = append(built.Problems, ProblemOf("Task "+status.ID, fmt.Errorf(
				"its commit %w. The next run does it again, unless you put it back with `git cherry-pick %s`", errDropped, gitx.ShortID(was))))
		}
	}
	return nil
}
