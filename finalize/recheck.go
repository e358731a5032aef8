package finalize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// readPlanChecks lists the checks of the plans that built the branch, as far as the ledger has them.
func (a *attempt) readPlanChecks() (checks []string, err error) {
	seen := map[string]bool{}
	for _, commit := range a.original {
		for _, name := range ralph.Trailers(commit.Message, ralph.PlanTrailer) {
			if seen[name] {
				continue
			}
			seen[name] = true
			stored, err := a.engine.LoadPlan(name)
			if errors.Is(err, ralph.ErrNoPlan) || err == nil && len(stored.Checks) == 0 {
				continue
			} else if err != nil {
				return nil, err
			}
			if err := stored.NeedApproval(); err != nil {
				return nil, err
			}
			checks = append(checks, stored.Checks...)
		}
	}
	return checks, nil
}

// recheck returns the commits with whatever repairs they needed to pass.
func (a *attempt) recheck(ctx context.Context, commits []gitx.Commit) ([]gitx.Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	if err := a.keep(ctx); err != nil {
		return nil, err
	}
	if !a.Each {
		return a.passLast(ctx, commits)
	}
	var done []gitx.Commit
	for _, commit := range commits {
		var err error
		if done, _, err = a.pick(ctx, done, []gitx.Commit{commit}); err == nil && len(done) > 0 {
			done, err = a.passLast(ctx, done)
		}
		if err != nil {
			return nil, err
		}
	}
	return done, nil
}

// passLast makes the last commit pass the checks. A repair is a commit of its own, so that it
// is not put down to someone else, unless every commit must pass or there is to be only one.
func (a *attempt) passLast(ctx context.Context, commits []gitx.Commit) ([]gitx.Commit, error) {
	last := commits[len(commits)-1]
	commands, err := a.engine.SharedChecks(last.ID, a.planChecks)
	if err != nil {
		return nil, err
	}
	rejection, err := a.check(ctx, last, commands)
	if rejection != nil {
		if err = a.blameBase(ctx); err == nil && len(a.report.Tolerated) > 0 {
			rejection, err = a.check(ctx, last, commands)
		}
	}
	if rejection == nil || err != nil {
		return commits, err
	}
	job := &ralph.Job{
		Title: "Make the checks pass on " + a.base.name, Checks: commands, Shelf: a.shelf("repair-" + last.Tree),
		Brief: fmt.Sprintf("The branch %s has been rebased onto %s, and must pass the checks. `git log -p %s..` shows its commits.", a.Branch, a.base.name, a.base.id),
	}
	work := last
	if a.Each || a.Squash == SquashAll {
		commits, job.Given = commits[:len(commits)-1], last.Tree
	} else {
		job.Shelf = a.shelf("repair-" + a.report.Old)
		message := job.Title
		if mender, err := a.engine.Agents.Choose(agent.Repair, ""); err == nil {
			message = ralph.WithTrailers(message, ralph.Trailer{Name: ralph.AgentTrailer, Value: mender.String()})
		}
		if work, err = a.repo.MakeCommit(ctx, gitx.CommitRequest{Tree: last.Tree, Parents: []string{last.ID}, Message: message}); err != nil {
			return nil, err
		}
	}
	if work, err = a.repair(ctx, job, work, rejection); err != nil {
		return nil, fmt.Errorf("at %s %q: %w", gitx.ShortID(last.ID), last.Subject(), err)
	}
	if work.Tree == last.Tree && job.Given == "" {
		return commits, nil // The checks passed on another try.
	}
	a.agentWrote = a.agentWrote || work.Tree != last.Tree
	return a.add(ctx, commits, work, work.Tree)
}

// repair goes on from an earlier try's repair, and has an agent mend the work until it passes.
func (a *attempt) repair(ctx context.Context, job *ralph.Job, work gitx.Commit, rejection *ralph.Rejection) (gitx.Commit, error) {
	earlier, found, err := a.unshelve(ctx, job.Shelf, work.Parents[0])
	if found && earlier.Tree != work.Tree {
		work = earlier
		rejection, err = a.judge(ctx, job, &work)
	}
	for repairs := 0; rejection != nil && err == nil; repairs++ {
		if repairs >= a.engine.Settings.MaxFixes {
			return work, rejection
		}
		if err := a.needAgents(agent.Repair); err != nil {
			return work, fmt.Errorf("%w, and nothing can repair that: %w", rejection, err)
		}
		if work, err = a.lander.Repair(ctx, job, work, rejection); err == nil {
			rejection, err = a.judge(ctx, job, &work)
		}
	}
	return work, err
}

// judge checks repaired work. A commit that is new meets the commit hooks first.
func (a *attempt) judge(ctx context.Context, job *ralph.Job, work *gitx.Commit) (*ralph.Rejection, error) {
	if rejection, err := a.lander.Trespass(ctx, job, work.Parents[0], work.Tree); rejection != nil || err != nil {
		return rejection, err
	}
	if !isEmpty(a.repo, *work) {
		a.reached = work.ID
		if isNew := job.Given == ""; isNew {
			err := a.lander.Admit(ctx, job, work)
			if refusal, refused := errors.AsType[*ralph.Rejection](err); refused {
				return refusal, nil
			} else if err != nil {
				return nil, err
			}
		}
	}
	return a.check(ctx, *work, job.Checks)
}

// check runs the checks that gate, and notes their results.
func (a *attempt) check(ctx context.Context, commit gitx.Commit, commands []string) (rejection *ralph.Rejection, err error) {
	commands = slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return slices.Contains(a.report.Tolerated, command) })
	a.report.Checks, rejection, err = a.lander.Recheck(ctx, commit, commands)
	for _, result := range check.Failed(a.report.Checks) {
		a.engine.Emit(event.Event{Kind: event.CheckFinished, Check: &result.Check})
	}
	return rejection, err
}

// blameBase tries the failed checks on the base. Those that fail there too are tolerated if the user
// says so. Otherwise one that the base itself has broken is an error, since no repair here is right for it.
func (a *attempt) blameBase(ctx context.Context) error {
	failing, rejection, err := a.failingOn(ctx, a.base.id, a.report.Checks)
	if rejection == nil {
		return err
	}
	if a.Lenient(ctx, rejection) {
		for _, result := range failing {
			a.report.Tolerated = append(a.report.Tolerated, result.Command)
		}
		return nil
	}
	if a.fork == a.base.id {
		return nil
	}
	// One that failed before the branch began may need the branch's own files.
	if failedBefore, _, err := a.failingOn(ctx, a.fork, failing); err != nil || len(failedBefore) >= len(failing) {
		return err
	}
	rejection.Reason += " on " + a.base.name + " itself. Mend that first, or go on with --allow-failing"
	return rejection
}

// failingOn runs the checks that failed again, on another commit.
func (a *attempt) failingOn(ctx context.Context, id string, results []check.Result) ([]check.Result, *ralph.Rejection, error) {
	commit, err := a.repo.ReadCommit(id)
	if err != nil {
		return nil, nil, err
	}
	var commands []string
	for _, result := range check.Failed(results) {
		commands = append(commands, result.Command)
	}
	results, rejection, err := a.lander.Recheck(ctx, commit, commands)
	return check.Failed(results), rejection, err
}
