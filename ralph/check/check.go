// Package check runs a project's checks on a commit, and remembers what passed.
package check

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
	"git-dex/ralph/workspace"
)

// outputSize is how much of a failure's output is kept, for the user and for repair.
const outputSize = 32 << 10

// Result is how one check, or a set-up command that failed, went.
type Result struct {
	event.Check
	// Output may hold secrets, so it stays off the ledger.
	Output string `json:"-"`
}

// Failed returns the results that did not pass.
func Failed(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(result Result) bool { return result.Passed })
}

// Runner runs the checks of several commits side by side.
type Runner struct {
	*shared
	emit event.Sink
}

// shared is common to the Runners of a batch.
type shared struct {
	pool      *workspace.Pool
	passedDir string
	width     int64
	slots     *semaphore.Weighted
	// serial is set once checks have shown that they share something, such as a port.
	serial           atomic.Bool
	started, running atomic.Int64
}

// NewRunner makes a Runner that checks up to width commits at once, and keeps its memory in passedDir.
func NewRunner(pool *workspace.Pool, passedDir string, width int) *Runner {
	return &Runner{&shared{pool: pool, passedDir: passedDir, width: int64(width), slots: semaphore.NewWeighted(int64(width))}, pool.Emit}
}

// ReportingTo returns a Runner under the same limits, whose events go elsewhere.
func (r *Runner) ReportingTo(emit event.Sink) *Runner { return &Runner{r.shared, emit} }

// Request is the checks to run on one commit.
type Request struct {
	Commit   gitx.Commit
	Branch   string
	Task     string
	Commands []string
	// Tolerated, if set, is asked after a failure for the commands that are known to fail,
	// which earn no second try. Its error ends the request.
	Tolerated func(context.Context) ([]string, error)

	// setUpFailed keeps passes from being remembered: they would let the next request skip set-up, and so its failure.
	setUpFailed bool
}

// Run returns a result for each command, after one for set-up if that failed.
// It announces passes only: the caller knows when a failure is final.
func (r *Runner) Run(ctx context.Context, request Request) ([]Result, error) {
	if !slices.ContainsFunc(request.Commands, func(command string) bool { return !r.remembers(request, command) }) {
		return r.runIn(ctx, nil, request, true)
	}
	results, overlapped, err := r.attempt(ctx, request, r.serial.Load(), true)
	var tolerated []string
	if err == nil && len(Failed(results)) > 0 && request.Tolerated != nil {
		tolerated, err = request.Tolerated(ctx)
	}
	failed := func(result Result) bool { return !result.Passed && !slices.Contains(tolerated, result.Command) }
	firstFailure := slices.IndexFunc(results, failed)
	if err != nil || firstFailure < 0 {
		return results, err
	}
	// The failure may come from a neighbour, or from the lack of what a remembered check would have built.
	skipped := slices.ContainsFunc(results[:firstFailure], func(result Result) bool { return result.Remembered })
	if !overlapped && !skipped {
		return results, nil
	}
	results, _, err = r.attempt(ctx, request, true, false)
	if err == nil && overlapped && !slices.ContainsFunc(results, failed) && !r.serial.Swap(true) {
		r.pool.Emit.Notef("A check failed beside others and passed alone, so checks now run one at a time")
	}
	return results, err
}

// Announce reports results as events.
func (r *Runner) Announce(task string, results ...Result) {
	for _, result := range results {
		r.emit(event.Event{Kind: event.CheckFinished, Task: task, Check: &result.Check})
	}
}

func (r *Runner) attempt(ctx context.Context, request Request, alone, recall bool) (results []Result, overlapped bool, err error) {
	weight := int64(1)
	if alone {
		weight = r.width
	}
	if r.slots.Acquire(ctx, weight) != nil {
		return nil, false, context.Cause(ctx)
	}
	defer r.slots.Release(weight)
	ticket, neighbours := r.started.Add(1), r.running.Add(1)-1
	defer r.running.Add(-1)

	checkout := workspace.Checkout{Commit: request.Commit.ID, Branch: request.Branch, Builds: true, ForCheck: true}
	err = r.pool.Use(ctx, checkout, func(w *workspace.Workspace) (err error) {
		results, err = r.setUpAndRun(ctx, w, request, recall)
		return err
	})
	return results, neighbours > 0 || r.started.Load() != ticket, err
}

func (r *Runner) setUpAndRun(ctx context.Context, w *workspace.Workspace, request Request, recall bool) (results []Result, err error) {
	err = w.SetUp(ctx)
	if failure, ok := errors.AsType[*workspace.SetupError](err); ok {
		results = append(results, Result{event.Check{Command: failure.Command, Tree: request.Commit.Tree}, failure.Output})
	} else if err != nil {
		return nil, err
	}
	request.setUpFailed = len(results) > 0
	checked, err := r.runIn(ctx, w, request, recall)
	return append(results, checked...), err
}

// runIn needs no workspace if every command is remembered.
func (r *Runner) runIn(ctx context.Context, w *workspace.Workspace, request Request, recall bool) ([]Result, error) {
	var results []Result
	for _, command := range request.Commands {
		result := Result{Check: event.Check{Command: command, Tree: request.Commit.Tree}}
		if w == nil || recall && r.remembers(request, command) {
			result.Passed, result.Remembered = true, true
		} else if err := r.execute(ctx, w, request, &result); err != nil {
			return nil, err
		}
		if result.Passed {
			r.Announce(request.Task, result)
		}
		results = append(results, result)
	}
	return results, nil
}

func (r *Runner) execute(ctx context.Context, w *workspace.Workspace, request Request, result *Result) (err error) {
	r.emit(event.Event{Kind: event.CheckStarted, Task: request.Task, Check: new(result.Check)})
	began, output := time.Now(), gitx.NewExcerpt(outputSize)
	if result.Passed, err = w.Shell(ctx, result.Command, place.Access{}, output); err != nil {
		return err
	}
	result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if !result.Passed {
		result.Output = output.String()
		return nil
	}
	if request.setUpFailed {
		return nil
	}
	if err := os.MkdirAll(r.passedDir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.memory(request, result.Command), nil, 0o600)
}

// memory is the file whose presence says that the command passed on the request's tree, in this place.
func (r *Runner) memory(request Request, command string) string {
	facts := append([]string{request.Commit.Tree, command, r.pool.IncludedStamp()}, r.pool.Detector.Setup...)
	if r.pool.Boxes != nil {
		facts = append(facts, r.pool.Boxes.Identity)
	}
	return filepath.Join(r.passedDir, ledger.Digest(facts...))
}

func (r *Runner) remembers(request Request, command string) bool {
	_, err := os.Stat(r.memory(request, command))
	return err == nil
}

// HasPassed reports whether the command is remembered to have passed on the commit's tree. It runs nothing.
func (r *Runner) HasPassed(commit gitx.Commit, command string) bool {
	return r.remembers(Request{Commit: commit}, command)
}
