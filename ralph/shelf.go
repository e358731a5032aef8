package ralph

import (
	"context"
	"errors"

	"git-dex/gitx"
	"git-dex/ralph/plan"
)

// Work that has not landed is pinned under these refs, which git gc respects.
const (
	finishedRefs   = "refs/dex/finished/"
	unfinishedRefs = "refs/dex/unfinished/"
	// AttemptRefs holds, for each branch, the history of a finalize that did not get through.
	AttemptRefs = "refs/dex/attempt/"
)

// Shelf names the place where one job's work waits, such as "add-pool/3f9a1c".
type Shelf string

func groupShelf(planName string, group plan.Group) Shelf { return Shelf(planName + "/" + group.Key) }

// Finished is the ref of work that an agent completed. The next run lands it with no call.
func (s Shelf) Finished() string { return finishedRefs + string(s) }

// Unfinished is the ref of work that was cut short or given up. The next agent is told of it.
func (s Shelf) Unfinished() string { return unfinishedRefs + string(s) }

// keptAt returns the ref that holds a job's work, or "".
func (e *Engine) keptAt(shelf Shelf) string {
	for _, ref := range []string{shelf.Finished(), shelf.Unfinished()} {
		if _, err := e.Repo.Resolve(ref); err == nil {
			return ref
		}
	}
	return ""
}

// Shelved returns a job's finished work, if there is any.
func (e *Engine) Shelved(shelf Shelf) (work gitx.Commit, found bool, err error) {
	work, err = e.Repo.ReadCommit(shelf.Finished())
	if errors.Is(err, gitx.ErrNotFound) {
		return work, false, nil
	}
	return work, err == nil, err
}

// GiveUp keeps finished work that cannot land where the next agent will find it.
func (e *Engine) GiveUp(ctx context.Context, shelf Shelf) error {
	work, found, err := e.Shelved(shelf)
	if !found {
		return err
	}
	if err := e.Repo.SetRef(ctx, shelf.Unfinished(), work.ID); err != nil {
		return err
	}
	return e.Repo.DeleteRefs(ctx, shelf.Finished())
}

// Unshelve forgets the work of jobs that have landed.
func (e *Engine) Unshelve(ctx context.Context, shelves ...Shelf) error {
	var refs []string
	for _, shelf := range shelves {
		for _, ref := range []string{shelf.Finished(), shelf.Unfinished()} {
			if _, err := e.Repo.Stat(ref); err == nil {
				refs = append(refs, ref)
			}
		}
	}
	if len(refs) == 0 {
		return nil
	}
	return e.Repo.DeleteRefs(context.WithoutCancel(ctx), refs...)
}
