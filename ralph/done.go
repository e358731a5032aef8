package ralph

import (
	"context"
	"errors"

	"git-dex/gitx"
	"git-dex/ralph/event"
)

// ByHand stands for the agent of a group that a person did.
const ByHand = "none"

// MarkDone records a group that a person did, as an empty commit that passes the checks like any other.
func (e *Engine) MarkDone(ctx context.Context, request RunRequest, id string) (Built, error) {
	stored := request.Plan.Stored
	group, found := stored.Group(id)
	if !found {
		return Built{}, gitx.Usagef("the plan %s has no task %q; `git dex show` lists its tasks", stored.Name, id)
	}
	r, err := e.start(ctx, request, func(*run) {})
	if err != nil {
		return Built{}, err
	}
	built := Built{Branch: r.target.branch, Lander: r.lander}
	if r.target.isDone(group.ID) {
		e.Emit.Notef("Task %s is done already", group.ID)
		return built, nil
	}
	if dirty, _ := e.Repo.Dirty(ctx); dirty {
		e.Emit.Warnf("Your uncommitted changes are not part of this; commit them if they belong to task %s", group.ID)
	}
	job := r.jobFor(group)
	job.Agent = ByHand
	tip, err := e.Repo.ReadCommit(r.target.tip)
	if err != nil {
		return built, err
	}
	message := WithTrailers("Mark as done: "+oneLine(group.Title, 100), append(job.Trailers, Trailer{AgentTrailer, ByHand})...)
	commit, err := e.Repo.MakeCommit(ctx, gitx.CommitRequest{Tree: tip.Tree, Parents: []string{tip.ID}, Message: message})
	if err == nil {
		commit, err = r.lander.enqueue(ctx, job, commit)
	}
	if failure, failed := errors.AsType[*failedChecks](err); failed {
		err = failure.Rejection
	}
	if err != nil {
		built.Problems = []Problem{ProblemOf("Task "+group.ID+" is not marked as done", err)}
		return built, nil
	}
	status := groupStatus(group, event.Done)
	status.Commit, status.Agent = commit.ID, ByHand
	r.writeDown(job, group, status)
	return built, nil
}
