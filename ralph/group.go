package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
	"git-dex/ralph/workspace"
)

// maxAttempts is how many fresh agents one run gives a group.
const maxAttempts = 3

func (r *run) jobFor(group plan.Group) *Job {
	name := r.plan.Name
	job := &Job{
		Plan: name, Task: group.ID, Agent: group.Agent, Title: group.Title, Checks: group.Checks, Shelf: groupShelf(name, group),
		Brief:    prompt.Clip(r.plan.Context, 20<<10) + "\n\n" + group.Body,
		Trailers: []Trailer{{PlanTrailer, name}, {TaskTrailer, group.ID}, {KeyTrailer, group.Key}},
	}
	job.Fits = func(ctx context.Context, onto string) error { return r.holdsDependencies(ctx, group, onto) }
	r.tickWhenLanding(job, group)
	return job
}

// build takes one group as far as it goes.
func (r *run) build(ctx context.Context, group plan.Group) ending {
	r.announce(groupStatus(group, event.Running), "")
	job := r.jobFor(group)
	job.Queued = r.foresight.follow(group)
	commit, err := r.implement(ctx, job, group)
	end := r.conclude(ctx, job, group, commit, err)
	r.writeDown(job, group, end.status)
	return end
}

func (r *run) conclude(ctx context.Context, job *Job, group plan.Group, commit gitx.Commit, err error) ending {
	if err == nil {
		r.mu.Lock()
		r.landed = append(r.landed, commit)
		r.mu.Unlock()
		end := ending{status: groupStatus(group, event.Done)}
		end.status.Commit, end.status.Agent = commit.ID, AuthorOf(commit)
		r.announce(end.status, "")
		return end
	}
	end := ending{status: groupStatus(group, event.Open)}
	end.status.Ref, end.status.Agent = r.engine.keptAt(job.Shelf), cmp.Or(job.Author, group.Agent)
	problem := ProblemOf("Task "+group.ID, err)
	_, obstructed := errors.AsType[*gitx.ObstructedError](err)
	_, blocked := errors.AsType[*BlockedError](err)
	_, rejected := errors.AsType[*Rejection](err)
	advice := ""
	switch {
	case ctx.Err() != nil || r.lander.isHalt(err):
		end.halts = true // The run reports those once.
	case agent.Fatal(err):
		end.halts, end.problems = true, []Problem{ProblemOf("", err)}
		r.engine.Agents.Halt(err)
	case stoppedByRules(err):
		end.halts, end.problems = true, []Problem{ProblemOf("", err)}
	case obstructed:
		advice = ". Commit or stash what is in the way; the next run lands the work with no agent call"
	case errors.Is(err, errDropped):
	case blocked:
		end.status.State = event.Blocked
		advice = fmt.Sprintf(". If you do it yourself, commit and run `%s`", r.doneCommand(group))
	case errors.Is(err, ErrNothingChanged):
		advice = fmt.Sprintf(", in %d attempts. If it is done already, run `%s`", maxAttempts, r.doneCommand(group))
	case rejected && job.Repairs > 0:
		end.status.State, advice = event.Failed, ", and no repair helped"
	default:
		end.status.State = event.Failed
	}
	if !end.halts {
		if problem.Text = strings.TrimSuffix(problem.Text, ".") + advice; end.status.Ref != "" {
			problem.Text += ". Its work is at " + end.status.Ref
		}
		end.problems, end.status.Reason = []Problem{problem}, shareable(err)
	}
	why := end.status.Reason
	if rejected && !end.halts {
		why = "not landed" // The failure has just been announced.
	}
	r.announce(end.status, why)
	return end
}

// AuthorOf is the agent that made a commit, before any other repaired it.
func AuthorOf(commit gitx.Commit) string { return cmp.Or(Trailers(commit.Message, AgentTrailer)...) }

// doneCommand marks the group as done, whatever other plans are made in the meantime.
func (r *run) doneCommand(group plan.Group) string {
	words := []string{"git", "dex", "done", group.ID, "--plan", r.plan.Name}
	if r.target.named {
		words = append(words, "--branch", r.target.branch)
	}
	return gitx.Quote(words...)
}

// implement lands the group's commit, starting from finished work of an earlier run if there is any.
func (r *run) implement(ctx context.Context, job *Job, group plan.Group) (gitx.Commit, error) {
	e := r.engine
	// A group that is redone after a conflict keeps its turn, or it would meet the same conflict again.
	defer r.lander.turns.leave(job)
	work, inherited, err := e.Shelved(job.Shelf)
	if err != nil {
		return work, err
	}
	if inherited {
		e.Emit.Notef("Task %s was finished earlier; landing it", group.ID)
		// An amendment may have renumbered the group.
		work.Message = strings.Replace(work.Message, TaskTrailer+": "+strings.Join(Trailers(work.Message, TaskTrailer), "")+"\n", TaskTrailer+": "+group.ID+"\n", 1)
		if work, err = e.Repo.MakeCommit(ctx, gitx.CommitRequest{Tree: work.Tree, Parents: work.Parents, Message: work.Message, Author: work.Author}); err != nil {
			return work, err
		}
	}
	for attempt := 1; ; attempt, inherited = attempt+1, false {
		if !inherited {
			work, err = r.attempt(ctx, job, group, err)
		}
		if err == nil {
			work, err = r.lander.land(ctx, job, work)
		}
		// Work that a second run could not repair either is a dead end.
		_, rejected := errors.AsType[*Rejection](err)
		deadEnd := inherited && rejected && job.Repairs > 0 && !r.lander.isHalt(err)
		if !deadEnd && !errors.Is(err, ErrUnresolved) && !errors.Is(err, ErrNothingChanged) && !errors.Is(err, errUnusable) {
			return work, err
		}
		if giveUpErr := e.GiveUp(ctx, job.Shelf); giveUpErr != nil {
			return work, giveUpErr
		}
		if attempt == maxAttempts {
			return work, err
		}
		r.announce(groupStatus(group, event.Running), err.Error()+"; starting over")
	}
}

type taskPrompt struct {
	Context, Outline, Landed, Section string
	Checks                            []string
	// Setback says why the last attempt came to nothing, and Earlier is the commit that holds its work.
	Setback, Earlier string
	// Specs is a directory with the files that lie beside the plan's.
	Specs string
}

func (r *run) attempt(ctx context.Context, job *Job, group plan.Group, setback error) (gitx.Commit, error) {
	e := r.engine
	r.mu.Lock()
	landed := subjects(r.landed[max(0, len(r.landed)-40):])
	r.mu.Unlock()
	tip, err := r.lander.Tip()
	if err != nil {
		return gitx.Commit{}, err
	}
	if err := job.Fits(ctx, tip); err != nil {
		return gitx.Commit{}, err
	}
	values := taskPrompt{
		Context: strings.TrimSpace(r.plan.Context), Outline: outline(r.plan.Groups), Landed: landed, Section: group.Body,
		Checks: distinct(r.lander.shared, group.Checks),
	}
	if setback != nil {
		values.Setback = setback.Error()
	}
	values.Earlier, _ = e.Repo.Resolve(job.Shelf.Unfinished())
	return r.lander.Edit(ctx, job, Edit{
		Start: tip, Base: tip,
		Call: func(w *workspace.Workspace) (agent.Answer, error) {
			if values.Specs, err = r.shareSpecs(ctx, w); err != nil {
				return agent.Answer{}, err
			}
			return r.lander.call(ctx, job, w, agent.Task, prompt.Render(e.Prompts, prompts, agent.Task, values))
		},
		Keep: func(ctx context.Context, draft Draft) (gitx.Commit, error) { return r.lander.Fold(ctx, job, draft) },
	})
}

func outline(groups []plan.Group) string {
	var text strings.Builder
	for _, group := range groups {
		text.WriteString(group.ID + ". " + group.Title + "\n")
	}
	return prompt.Clip(text.String(), 8<<10)
}
