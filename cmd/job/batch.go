package job

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Item is one request or plan of a batch.
type Item struct {
	// Request is empty if Plan, a name or a file, is given.
	Request, Plan string
}

// Batched is how a batch ended.
type Batched struct {
	Result  event.Result `json:"result"`
	Calls   int          `json:"calls"`
	Usage   event.Usage  `json:"usage"`
	Seconds float64      `json:"seconds"`
	// Jobs are in the order of the input.
	Jobs []BatchedJob `json:"jobs"`
}

// BatchedJob is how one job of a batch ended.
type BatchedJob struct {
	Request string `json:"request,omitempty"`
	Summary
}

// batchJob is a job on its way, on an engine of its own.
type batchJob struct {
	item   Item
	order  ralph.Order
	engine *ralph.Engine
}

// Batch runs each item through the whole job, on its own branch. Every event goes to the sink, with the name of its job.
func Batch(ctx context.Context, e *ralph.Engine, items []Item, spec Spec, sink event.Sink) (Batched, error) {
	began := time.Now()
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	reviewers, err := prepare(ctx, e, spec)
	if err != nil {
		return Batched{}, err
	}
	batch, err := e.NewBatch()
	if err != nil {
		return Batched{}, err
	}
	jobs, err := openJobs(ctx, e, batch, items, sink)
	if err == nil {
		err = batch.Begin(ctx)
	}
	if err != nil {
		for _, j := range jobs {
			j.engine.Close()
		}
		return Batched{}, err
	}
	for _, j := range jobs {
		j.engine.Emit(event.Event{Kind: event.JobQueued})
	}

	user := &attention{interrupt: interrupt, goesOn: map[string]bool{}}
	ended := Batched{Result: event.Complete, Jobs: make([]BatchedJob, len(jobs))}
	// Jobs take turns in order, so that a budget finishes some and does not just start all.
	turns := semaphore.NewWeighted(int64(e.Settings.Jobs))
	var workers sync.WaitGroup
	start := func(i int, hasTurn bool) {
		workers.Go(func() {
			ended.Jobs[i] = jobs[i].run(ctx, user.share(spec, jobs[i].engine.Emit), reviewers, func() {
				hasTurn = hasTurn || turns.Acquire(ctx, 1) == nil
			})
			if hasTurn {
				turns.Release(1)
			}
		})
	}
	var queued []int
	for i, j := range jobs {
		// Whoever approves plans should see them all now, and not one whenever a job ends.
		if spec.Person != nil && j.order.NeedsApproval() {
			start(i, false)
		} else {
			queued = append(queued, i)
		}
	}
	for _, i := range queued {
		start(i, turns.Acquire(ctx, 1) == nil)
	}
	workers.Wait()
	for _, j := range ended.Jobs {
		ended.Result, ended.Calls, ended.Usage = ended.Result.Worse(j.Result), ended.Calls+j.Calls, ended.Usage.Plus(j.Usage)
	}
	ended.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return ended, nil
}

// openJobs checks every item, and gives each piece of work one job. Those are returned even with an error.
func openJobs(ctx context.Context, e *ralph.Engine, batch *ralph.Batch, items []Item, sink event.Sink) (jobs []*batchJob, err error) {
	checkedOut, err := e.Repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		j := &batchJob{item: item}
		j.engine, err = batch.Open(ctx, func(happened event.Event) {
			happened.Job = j.order.Name
			sink(happened)
		})
		if err != nil {
			return jobs, err
		}
		if item.Request != "" {
			j.order, err = j.engine.OrderRequest(ctx, item.Request)
		} else {
			j.order, err = j.engine.OrderPlan(ctx, item.Plan)
		}
		if err == nil && j.order.Branch() == checkedOut {
			err = gitx.Usagef("%s is checked out, and a batch leaves the checkout alone; switch to the branch that the batch started from", checkedOut)
		}
		if err != nil {
			j.engine.Close()
			return jobs, err
		}
		if slices.ContainsFunc(jobs, func(other *batchJob) bool { return other.order.Identity == j.order.Identity }) {
			e.Emit.Notef("%.60q is given more than once, and runs once", item.Request+item.Plan)
			j.engine.Close()
			continue
		}
		batch.Claim(j.order)
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// run calls awaitTurn between the plan's approval and its building.
func (j *batchJob) run(ctx context.Context, spec Spec, reviewers []review.Reviewer, awaitTurn func()) BatchedJob {
	defer j.engine.Close()
	spec.Aside, spec.Branch = true, j.order.Branch()
	s, fault := runWith(ctx, j.engine, spec, func(s *Summary) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		choice, err := j.engine.PlanOrder(ctx, j.order, spec.Person)
		if err != nil {
			s.endWithDraft(choice.Stored, spec.Person != nil, err)
			return err
		}
		awaitTurn()
		return s.build(ctx, j.engine, spec, choice, reviewers)
	})
	if fault != nil {
		s.Problems = append(s.Problems, ralph.ProblemOf("", fault))
	}
	s.Plan, s.Branch = j.order.Name, spec.Branch
	return BatchedJob{j.item.Request, s}
}
