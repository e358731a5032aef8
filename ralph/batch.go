package ralph

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"git-dex/gitx"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// Batch is what the engines of jobs that run side by side share: the budget,
// the workspaces, the checks and the commit that they start from.
type Batch struct {
	// host owns all that, and has no run of its own.
	host  *Engine
	start string
	// seats bounds the workspaces in which agents work, and so their calls.
	seats *semaphore.Weighted
	// named lists the names given to plans that are not on the ledger yet.
	named []string

	mu       sync.Mutex
	verdicts map[string]*startVerdict // by tree
}

// NewBatch changes nothing. The engine must outlive those of the batch.
func (e *Engine) NewBatch() (*Batch, error) {
	start, err := e.Repo.Head()
	return &Batch{host: e, start: start, seats: semaphore.NewWeighted(int64(e.Settings.Jobs)), verdicts: map[string]*startVerdict{}}, err
}

// Open returns the engine for one job, which must be closed.
func (b *Batch) Open(ctx context.Context, sink event.Sink) (*Engine, error) {
	options := b.host.options
	options.Sink, options.batch = sink, b
	e, err := openIn(ctx, b.host.Repo, options)
	if err != nil {
		return nil, err
	}
	e.Ledger, e.Detector = b.host.Ledger, b.host.Detector
	e.Agents.Join(b.host.Agents)
	return e, nil
}

// Begin readies the workspaces, once all input has been checked.
func (b *Batch) Begin(ctx context.Context) error {
	pool, err := b.host.openPool(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.host.StateDir, 0o700); err != nil {
		return err
	}
	b.host.Repo.AwaitWriters(ctx)
	return b.host.adopt(ctx, pool)
}

// begin is Begin for one of the batch's engines.
func (b *Batch) begin(e *Engine, planName, branch string) error {
	if err := e.openLog(); err != nil {
		return err
	}
	e.log.mu.Lock()
	e.log.record.Started = time.Now() // Waiting for its turn is no part of the run.
	e.log.mu.Unlock()
	e.pool, e.checks = b.host.pool, b.host.checks.ReportingTo(e.Emit)
	e.log.describe(planName, branch)
	return nil
}

// head is the commit that new work starts from. A batch keeps to one, wherever the user goes meanwhile.
func (e *Engine) head() (string, error) {
	if b := e.options.batch; b != nil {
		return b.start, nil
	}
	return e.Repo.Head()
}

// takeSeat waits until the batch, if there is one, has room for another agent.
func (e *Engine) takeSeat(ctx context.Context) (leave func(), err error) {
	b := e.options.batch
	if b == nil {
		return func() {}, nil
	}
	if b.seats.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { b.seats.Release(1) }, nil
}

// startVerdict is what a batch has found out about a starting tree.
type startVerdict struct {
	mu     sync.Mutex
	tried  []string
	failed []check.Result
}

// failingAtStart returns the checks that fail on a starting commit. A batch runs each once for all its jobs.
func (e *Engine) failingAtStart(start gitx.Commit, branch string, commands []string) ([]check.Result, error) {
	v := &startVerdict{}
	if b := e.options.batch; b != nil {
		b.mu.Lock()
		if b.verdicts[start.Tree] == nil {
			b.verdicts[start.Tree] = v
		}
		v = b.verdicts[start.Tree]
		b.mu.Unlock()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	hasFailed := func(command string) bool {
		return slices.ContainsFunc(v.failed, func(result check.Result) bool { return result.Command == command })
	}
	if slices.ContainsFunc(commands, func(command string) bool { return !slices.Contains(v.tried, command) }) {
		// Those that passed go along: they are remembered, and a new one may need what they build.
		results, err := e.checks.Run(e.lifetime, check.Request{Commit: start, Branch: branch, Commands: slices.DeleteFunc(slices.Clone(commands), hasFailed)})
		if err != nil {
			return nil, err
		}
		news := slices.DeleteFunc(check.Failed(results), func(result check.Result) bool { return hasFailed(result.Command) })
		e.checks.Announce("", news...)
		v.tried, v.failed = distinct(v.tried, commands), append(v.failed, news...)
	}
	// What failed and was never tried is the set-up, which concerns every job.
	return slices.DeleteFunc(slices.Clone(v.failed), func(result check.Result) bool {
		return slices.Contains(v.tried, result.Command) && !slices.Contains(commands, result.Command)
	}), nil
}
