package ralph

import (
	"context"
	"errors"
	"fmt"

	"git-dex/gitx"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// Lander turns agents' work into checked commits on one line of history. It is safe for concurrent use.
type Lander struct {
	engine   *Engine
	branch   string
	line     Line
	shared   []string
	baseline *baseline
	queue    queue
	turns    turns
}

// Job is one piece of work on its way to the branch.
type Job struct {
	// Plan and Task reach agents as DEX_PLAN and DEX_TASK.
	Plan, Task string
	// Agent, if set, wins over the role's.
	Agent string
	// Title is the commit's subject if the agent wrote none.
	Title string
	// Brief tells an agent that repairs the work what it is for.
	Brief    string
	Trailers []Trailer
	// Checks gate this job alone.
	Checks []string
	Shelf  Shelf
	// Frozen lists paths whose changes by an agent are dropped.
	Frozen []string
	// Given, if set, is the tree that the agent is handed. What that changes is a person's work, and is never dropped.
	Given string
	// Fits, if set, may refuse a commit that the work is about to be rebased onto.
	Fits func(ctx context.Context, onto string) error
	// Finish, if set, gives the tree a last touch once it is rebased.
	Finish func(ctx context.Context, tree string) (string, error)
	// Queued, if set, learns each commit that enters the merge queue, and must not wait.
	Queued func(commit string)

	// The rest is filled in as the job goes.
	// Author is the agent that last took the task, and Attempts counts those that did.
	Author   string
	Attempts int
	Repairs  int
	Usage    event.Usage
	Results  []check.Result
}

// LanderRequest says where commits land and what gates them.
type LanderRequest struct {
	Branch string
	// Line, if set, stands in for the branch, which then stays where it is.
	Line Line
	// Checks are the plan's.
	Checks  []string
	Lenient Leniency
	// SkipStart leaves the tip unchecked, for a caller that is about to replace it.
	SkipStart bool
}

// NewLander holds the branch, and starts to check its tip. The engine must have begun.
func (e *Engine) NewLander(ctx context.Context, request LanderRequest) (*Lander, error) {
	if err := e.Hold(ctx, request.Branch); err != nil {
		return nil, err
	}
	l := &Lander{engine: e, branch: request.Branch, line: request.Line, baseline: &baseline{known: make(chan struct{})}}
	if l.line == nil {
		l.line = &branchLine{engine: e, name: request.Branch}
	}
	tip, err := l.Tip()
	if err != nil {
		return nil, err
	}
	start, err := e.Repo.ReadCommit(tip)
	if err != nil {
		return nil, err
	}
	if l.shared, err = e.SharedChecks(tip, request.Checks); err != nil {
		return nil, err
	}
	if len(l.shared) == 0 {
		e.Emit.Warnf("No checks were found, so nothing tests the commits; name one with `git config dex.check \"make test\"`")
	}
	if request.SkipStart {
		close(l.baseline.known)
	} else if err := e.VerifyRules(ctx, tip); err != nil {
		return nil, err
	} else {
		l.checkStart(start, request.Lenient)
	}
	return l, nil
}

// Tip is the newest commit that has landed.
func (l *Lander) Tip() (string, error) { return l.line.Tip() }

// Checks lists the checks that gate every commit.
func (l *Lander) Checks() []string { return l.shared }

// Tolerated lists the checks that failed at the start and have gated nothing.
func (l *Lander) Tolerated() []string { return l.baseline.stillFailing() }

// ErrUnresolved means that a conflict stayed after the resolver's call.
var ErrUnresolved = errors.New("the conflict was not resolved")

// maxResolves bounds the conflicts of one job, which meets a new one each time another job lands first.
const maxResolves = 8

// Land puts one commit on the branch. Whatever is rejected goes to repair, and a conflict to resolve.
func (l *Lander) Land(ctx context.Context, job *Job, work gitx.Commit) (gitx.Commit, error) {
	defer l.turns.leave(job)
	return l.land(ctx, job, work)
}

// land is Land for a caller that leaves the job's turn itself.
func (l *Lander) land(ctx context.Context, job *Job, work gitx.Commit) (gitx.Commit, error) {
	repairs, resolves := 0, 0
	for {
		landed, err := l.Offer(ctx, job, &work)
		conflict, conflicts := errors.AsType[*conflictError](err)
		for conflicts && !l.turns.take(job, conflict.paths) {
			landed, err = l.offerAdmitted(ctx, job, &work)
			conflict, conflicts = errors.AsType[*conflictError](err)
		}
		rejection, rejected := errors.AsType[*Rejection](err)
		switch {
		case conflicts && resolves < maxResolves:
			resolves++
			work, err = l.Resolve(ctx, job, work, conflict.onto)
		case conflicts:
			return landed, fmt.Errorf("%w: %w", ErrUnresolved, err)
		case rejected && repairs < l.engine.Settings.MaxFixes && !l.isHalt(err):
			repairs++
			work, err = l.Repair(ctx, job, work, rejection)
		default:
			return landed, err
		}
		if err != nil {
			return gitx.Commit{}, err
		}
	}
}

// Offer lands the work if it may land as it is, and calls no agent. Hooks and a rebase update the work.
func (l *Lander) Offer(ctx context.Context, job *Job, work *gitx.Commit) (gitx.Commit, error) {
	if err := l.Admit(ctx, job, work); err != nil {
		return gitx.Commit{}, err
	}
	return l.offerAdmitted(ctx, job, work)
}

func (l *Lander) offerAdmitted(ctx context.Context, job *Job, work *gitx.Commit) (gitx.Commit, error) {
	landed, err := l.enqueue(ctx, job, *work)
	if failure, failed := errors.AsType[*failedChecks](err); failed {
		// The repair starts from the tree that failed.
		*work, err = l.engine.Repo.MakeCommit(ctx, gitx.CommitRequest{
			Tree: failure.tree, Parents: []string{failure.onto}, Message: work.Message, Author: work.Author,
		})
		if err == nil {
			err = failure.Rejection
		}
	}
	return landed, err
}

// isHalt reports whether err is the starting commit's failure, which is no job's fault.
func (l *Lander) isHalt(err error) bool {
	select {
	case <-l.baseline.known:
		return l.baseline.err != nil && errors.Is(err, l.baseline.err)
	default:
		return false
	}
}

// LandSteps lands an agent's commits one by one, up to the last or to one that
// cannot land alone. It returns the rest of the work as one commit, for Land.
func (l *Lander) LandSteps(ctx context.Context, job *Job, draft Draft, whole gitx.Commit) (rest gitx.Commit, landed int, err error) {
	for rest = whole; draft.Divisible && len(draft.Commits) > 1 && draft.Commits[0].Tree != draft.Tree; landed++ {
		first := draft.Commits[0]
		if before, err := l.engine.Repo.TreeOf(draft.Base); err != nil || before == first.Tree {
			return rest, landed, err
		}
		step := draft
		step.Tree, step.Commits = first.Tree, draft.Commits[:1]
		work, err := l.Fold(ctx, job, step)
		if err != nil {
			return rest, landed, err
		}
		if _, err := l.Offer(ctx, job, &work); err != nil {
			return rest, landed, nil //nolint:nilerr // Land meets the same fault in the rest, if it is one.
		}
		draft.Base, draft.Commits = first.ID, draft.Commits[1:]
		if rest, err = l.Fold(ctx, job, draft); err != nil {
			return rest, landed + 1, err
		}
		if err := l.engine.Repo.SetRef(ctx, job.Shelf.Finished(), rest.ID); err != nil {
			return rest, landed + 1, err
		}
	}
	return rest, landed, nil
}
