package ralph

import (
	"context"
	"slices"
	"sync"
	"time"

	"git-dex/gitx"
	"git-dex/gitx/lazy"
	"git-dex/ralph/check"
	"git-dex/ralph/workspace"
)

// baseline is the verdict of the shared checks on the commit that work started from.
type baseline struct {
	tree  string
	known chan struct{}
	// err, once known, keeps everything from landing.
	err error

	mu sync.Mutex
	// tolerated lists checks that failed at the start and have not passed since.
	tolerated []string
}

// Leniency decides whether to go on when checks fail before any work. It may ask the user.
type Leniency func(ctx context.Context, failure *Rejection) bool

// isLenient asks. Only a person takes a second to answer, and may have walked away.
func (e *Engine) isLenient(lenient Leniency, failure *Rejection) bool {
	question := failure.Reason + " before any work. Go on?"
	defer time.AfterFunc(time.Second, func() { e.notify(notice{Reason: hasQuestion, Questions: []string{question}, Message: question}) }).Stop()
	return lenient(e.lifetime, failure)
}

// checkStart runs the shared checks in the background, beside the first agents.
func (l *Lander) checkStart(start gitx.Commit, lenient Leniency) {
	e, b := l.engine, l.baseline
	b.tree = start.Tree
	e.background.Go(func() {
		defer close(b.known)
		failed, err := e.failingAtStart(start, l.branch, l.shared)
		if len(failed) > 0 {
			rejection := rejectionOf(failed)
			rejection.Advice = adviceOn(failed, l.shared)
			if e.isLenient(lenient, rejection) {
				b.mu.Lock()
				defer b.mu.Unlock()
				for _, result := range failed {
					b.tolerated = append(b.tolerated, result.Command)
				}
				e.Emit.Warnf("%s before any work; commits land in spite of that until it first passes", rejection.Reason)
				return
			}
			rejection.Reason += " on the starting commit " + gitx.ShortID(start.ID) + ", before any agent's work. Mend that first, or go on with --allow-failing"
			rejection.Reason += ". " + rejection.Advice
			if hint := workspace.IncludeHint(e.lifetime, e.Repo); hint != "" {
				rejection.Reason += ". " + hint
			}
			rejection.atStart, err = true, rejection
		}
		if b.err = err; err != nil {
			e.Agents.Halt(err)
		}
	})
}

// adviceOn is for failures on the starting commit, where the sandbox or a detected command is the usual cause.
func adviceOn(failed []check.Result, checks []string) string {
	setUp := slices.IndexFunc(failed, func(result check.Result) bool { return !slices.Contains(checks, result.Command) })
	switch {
	case setUp >= 0 && lackOfKeys().MatchString(failed[setUp].Output):
		return "The sandbox hides your ssh keys and container sockets; if set-up needs them, run `git config dex.setupCredentials true`"
	case slices.ContainsFunc(failed, func(result check.Result) bool { return refusedWrite().MatchString(result.Output) }):
		return "If the sandbox refused a write, allow it with `git config --add dex.sandboxAllow PATH`, or start the command with HOME=$TMPDIR"
	case setUp >= 0:
		return "If the set-up is wrong, set dex.setup"
	}
	return "If a check is wrong, change dex.check or the plan's Checks"
}

var (
	lackOfKeys   = lazy.Regexp(`(?i)\(publickey|host key verification|could not read from remote|docker daemon|(docker|podman)\.sock`)
	refusedWrite = lazy.Regexp(`EROFS|(?i:read-only file system)`)
)

func (b *baseline) wait(ctx context.Context) error {
	select {
	case <-b.known:
		return b.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// awaitFailing is stillFailing, once the verdict is known.
func (b *baseline) awaitFailing(ctx context.Context) ([]string, error) {
	err := b.wait(ctx)
	return b.stillFailing(), err
}

func (b *baseline) stillFailing() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tolerated)
}

// gating returns the failures that keep a commit from landing.
func (b *baseline) gating(results []check.Result, own []string) []check.Result {
	tolerated := b.stillFailing()
	return slices.DeleteFunc(check.Failed(results), func(result check.Result) bool {
		return slices.Contains(tolerated, result.Command) && !slices.Contains(own, result.Command)
	})
}

// landed ends the tolerance for whatever passed on a commit that is now on the branch.
func (b *baseline) landed(results []check.Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	failed := check.Failed(results)
	b.tolerated = slices.DeleteFunc(b.tolerated, func(command string) bool {
		return !slices.ContainsFunc(failed, func(result check.Result) bool { return result.Command == command })
	})
}
