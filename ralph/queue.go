package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"git-dex/gitx"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// Line is a line of history that commits land on.
type Line interface {
	Tip() (string, error)
	// Advance moves the tip from old to a child of it, or returns gitx.ErrMoved.
	Advance(ctx context.Context, old, id string) error
}

// branchLine is a branch, which the user may move at any time.
type branchLine struct {
	engine *Engine
	name   string
	// landed spans the commits so far. The queue advances one commit at a time.
	landed Move
}

func (b *branchLine) Tip() (string, error) {
	tip, err := b.engine.Repo.Resolve(gitx.BranchRef(b.name))
	if errors.Is(err, gitx.ErrNotFound) {
		return "", &gitx.ObstructedError{Branch: b.name, Reason: "it was deleted or renamed"}
	}
	return tip, err
}

func (b *branchLine) Advance(ctx context.Context, old, id string) error {
	move := b.landed.extended(b.engine.options.Command, old, id)
	// What a fast-forward leaves stays on the branch and needs no pin, so a landing waits for no further process.
	if _, err := b.engine.mark(b.name, old, move); err != nil {
		return err
	}
	if err := b.engine.Repo.FastForward(ctx, b.name, old, id); err != nil {
		return err
	}
	b.landed = move
	return nil
}

// queue is the merge queue. Each commit is stacked on the one before it and checked at
// once, on the bet that all before it will land; if one does not, those after it stack again.
type queue struct {
	mu    sync.Mutex
	stack []*queued
}

type queued struct {
	commit gitx.Commit
	// tree is the commit's tree before the job's own last touch.
	tree  string
	onto  string
	ahead *queued
	// abandon stops the checks, once the bet is lost.
	abandon context.CancelFunc
	settled chan struct{}
	landed  bool
}

// lands waits to learn whether the entry landed. No entry at all counts as landed.
func (q *queued) lands() bool {
	if q == nil {
		return true
	}
	<-q.settled
	return q.landed
}

// conflictError means that work does not apply to a commit that has landed.
type conflictError struct {
	onto  string
	paths []string
}

func (e *conflictError) Error() string { return fmt.Sprintf("conflicts in %q", e.paths) }

// failedChecks is work that was rebased and failed there.
type failedChecks struct {
	*Rejection
	tree, onto string
}

var errBetLost = errors.New("a commit ahead in the queue did not land")

// maxChases bounds how often one commit follows a branch that the user keeps moving.
const maxChases = 20

// enqueue lands one commit, or returns a *conflictError or *failedChecks about a tip that was real.
func (l *Lander) enqueue(ctx context.Context, job *Job, work gitx.Commit) (gitx.Commit, error) {
	for chases := 0; chases < maxChases; {
		commit, err := l.tryLanding(ctx, job, work)
		switch {
		case err != nil && ctx.Err() != nil:
			return commit, context.Cause(ctx)
		case errors.Is(err, gitx.ErrMoved):
			chases++
		case !errors.Is(err, errBetLost):
			return commit, err
		}
	}
	return gitx.Commit{}, &gitx.ObstructedError{Branch: l.branch, Reason: "it keeps getting new commits"}
}

func (l *Lander) tryLanding(ctx context.Context, job *Job, work gitx.Commit) (gitx.Commit, error) {
	betCtx, abandon := context.WithCancel(ctx)
	defer abandon()
	entry := &queued{abandon: abandon, settled: make(chan struct{})}
	if err := l.stackUp(ctx, job, work, entry); err != nil {
		if !entry.ahead.lands() {
			return gitx.Commit{}, errBetLost
		}
		if conflict, conflicts := errors.AsType[*conflictError](err); conflicts {
			err = l.stillConflicts(ctx, work, conflict)
		}
		return gitx.Commit{}, err
	}
	defer l.queue.settle(entry)
	if job.Queued != nil {
		job.Queued(entry.commit.ID)
	}

	results, err := l.check(betCtx, job, entry)
	if !entry.ahead.lands() {
		return gitx.Commit{}, errBetLost
	}
	if err != nil {
		return gitx.Commit{}, err
	}
	if err := l.baseline.wait(ctx); err != nil {
		return gitx.Commit{}, err
	}
	failed := l.baseline.gating(results, job.Checks)
	if len(failed) > 0 {
		// The user may have mended or dropped the cause while the checks ran.
		if tip, err := l.line.Tip(); err != nil || tip != entry.onto {
			return gitx.Commit{}, cmp.Or(err, gitx.ErrMoved)
		}
	}
	job.Results = results
	l.engine.checks.Announce(job.Task, check.Failed(results)...)
	if len(failed) > 0 {
		return gitx.Commit{}, &failedChecks{rejectionOf(failed), entry.tree, entry.onto}
	}
	if err := l.mayAdvance(ctx, job, work, entry); err != nil {
		return gitx.Commit{}, err
	}
	if err := l.line.Advance(ctx, entry.onto, entry.commit.ID); err != nil {
		return gitx.Commit{}, err
	}
	entry.landed = true
	l.baseline.landed(results)
	l.engine.Emit(event.Event{Kind: event.Landed, Task: job.Task, Commit: &event.Commit{ID: entry.commit.ID, Subject: entry.commit.Subject()}})
	return entry.commit, nil
}

// stillConflicts brings a conflict up to date with the tip, so that no call is paid for one that has gone or grown.
func (l *Lander) stillConflicts(ctx context.Context, work gitx.Commit, conflict *conflictError) error {
	tip, err := l.line.Tip()
	if err != nil || tip == conflict.onto {
		return cmp.Or[error](err, conflict)
	}
	merged, err := l.engine.Repo.Replay(ctx, work, tip)
	if err != nil || merged.Clean {
		return cmp.Or(err, gitx.ErrMoved)
	}
	return &conflictError{tip, merged.Conflicts}
}

// stackUp rebases the work onto the top of the queue, and adds it there.
func (l *Lander) stackUp(ctx context.Context, job *Job, work gitx.Commit, entry *queued) (err error) {
	q, repo := &l.queue, l.engine.Repo
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.stack) > 0 {
		entry.ahead = q.stack[len(q.stack)-1]
		entry.onto = entry.ahead.commit.ID
	} else if entry.onto, err = l.line.Tip(); err != nil {
		return err
	}
	if job.Fits != nil && entry.onto != work.Parents[0] {
		if err := job.Fits(ctx, entry.onto); err != nil {
			return err
		}
	}
	merged, err := repo.Replay(ctx, work, entry.onto)
	if err != nil {
		return err
	}
	if !merged.Clean {
		return &conflictError{entry.onto, merged.Conflicts}
	}
	entry.tree, entry.commit = merged.Tree, work
	if job.Finish != nil {
		if merged.Tree, err = job.Finish(ctx, merged.Tree); err != nil {
			return err
		}
	}
	if merged.Tree != work.Tree || entry.onto != work.Parents[0] || repo.Signs() {
		entry.commit, err = repo.MakeCommit(ctx, gitx.CommitRequest{
			Tree: merged.Tree, Parents: []string{entry.onto}, Message: work.Message, Author: work.Author, Public: true,
		})
		if err != nil {
			return err
		}
	}
	q.stack = append(q.stack, entry)
	return nil
}

// settle takes an entry off the queue and, if it did not land, all that were stacked on it.
func (q *queue) settle(entry *queued) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.Index(q.stack, entry); at >= 0 && entry.landed {
		q.stack = slices.Delete(q.stack, at, at+1)
	} else if at >= 0 {
		for _, behind := range q.stack[at+1:] {
			behind.abandon()
		}
		q.stack = q.stack[:at]
	}
	close(entry.settled)
}

// check runs the shared checks, those that the commit itself newly implies, and the job's own.
func (l *Lander) check(ctx context.Context, job *Job, entry *queued) ([]check.Result, error) {
	commit := entry.commit
	implied, err := l.engine.SharedChecks(commit.ID, nil)
	if err != nil {
		return nil, err
	}
	// The starting commit's checks are already at work on this tree.
	if commit.Tree == l.baseline.tree {
		if err := l.baseline.wait(ctx); err != nil {
			return nil, err
		}
	}
	return l.engine.checks.Run(ctx, check.Request{
		Commit: commit, Branch: l.branch, Task: job.Task,
		Commands: distinct(l.shared, implied, job.Checks),
		Tolerated: func(ctx context.Context) ([]string, error) {
			// A second try stops all other checks, so it waits until the fault is known not to lie further ahead.
			if !entry.ahead.lands() {
				return nil, errBetLost
			}
			return l.baseline.awaitFailing(ctx)
		},
	})
}

// SharedChecks are dex.check, else the checks that the commit implies, and then the plan's.
func (e *Engine) SharedChecks(commit string, ofPlan []string) ([]string, error) {
	if e.Settings.Checks != nil {
		return distinct(e.Settings.Checks, ofPlan), nil
	}
	profile, err := e.Detector.Detect(commit)
	return distinct(profile.Checks, ofPlan), err
}

// distinct joins lists, and keeps the first of each item.
func distinct[T comparable](lists ...[]T) []T {
	var items []T
	seen := map[T]bool{}
	for _, item := range slices.Concat(lists...) {
		if !seen[item] {
			items, seen[item] = append(items, item), true
		}
	}
	return items
}
