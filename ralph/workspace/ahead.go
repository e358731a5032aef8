package workspace

import (
	"context"
	"slices"
)

// preparation is a reset that began before a job asked for it. The workspace
// stays free meanwhile: whoever takes it waits, which costs less than a further clone.
type preparation struct {
	checkout Checkout
	done     chan struct{}
	// untouched, once done, says that the workspace holds exactly what a reset leaves.
	untouched bool
}

func (p *preparation) isFor(checkout Checkout) bool {
	return p != nil && p.checkout == checkout
}

func (p *preparation) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Prepare resets up to count free workspaces in the background, for jobs that are likely to come.
// It spares the one that was used last, which the next check wants, and makes none.
func (p *Pool) Prepare(ctx context.Context, checkout Checkout, count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var spare, stale []*Workspace
	anySetUp := slices.ContainsFunc(p.free, (*Workspace).isSetUp)
	for _, w := range slices.Backward(p.free) {
		switch {
		case checkout.Builds && anySetUp && !w.isSetUp():
		case w.ahead == nil:
			spare = append(spare, w)
		case w.ahead.isFor(checkout):
			count--
		case w.ahead.isDone():
			stale = append(stale, w)
		}
	}
	spare = append(spare[min(1, len(spare)):], stale...)
	for _, w := range spare[:max(0, min(count, len(spare)))] {
		p.prepare(ctx, w, checkout)
	}
}

// PrepareFirst is Prepare for a pool that has yet to open count workspaces.
func (p *Pool) PrepareFirst(ctx context.Context, checkout Checkout, count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.Boxes == nil && len(p.held) < count {
		w, err := p.openNext()
		if err != nil {
			return // The first real use reports it.
		}
		p.free = append(p.free, w)
		p.prepare(ctx, w, checkout)
	}
}

// prepare needs the pool's lock. A box is left alone, since one that waits may be lost unnoticed.
func (p *Pool) prepare(ctx context.Context, w *Workspace, checkout Checkout) {
	if w.InBox() {
		return
	}
	before, next := w.ahead, &preparation{checkout: checkout, done: make(chan struct{})}
	w.ahead = next
	p.preparing.Go(func() {
		defer close(next.done)
		next.untouched = w.reset(ctx, checkout, before != nil && before.untouched) == nil
	})
}

// settle waits for the preparation, if any, of a workspace that has been taken. It reports whether that left it untouched.
func (w *Workspace) settle(ctx context.Context) (untouched bool, err error) {
	if w.ahead == nil {
		return false, nil
	}
	select {
	case <-w.ahead.done:
		untouched, w.ahead = w.ahead.untouched, nil
		return untouched, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

// Warm makes workspaces, one at a time, until there are count. It hides the cost of
// a first clone and set-up behind an agent's call, and leaves failures to the first real use.
func (p *Pool) Warm(ctx context.Context, checkout Checkout, count int) {
	for ctx.Err() == nil {
		p.mu.Lock()
		var w *Workspace
		if len(p.held) < count {
			w, _ = p.openNext()
		}
		p.mu.Unlock()
		if w == nil {
			return
		}
		switch err := w.Reset(ctx, checkout); {
		case err != nil:
		case checkout.Builds && w.needsSetUp():
			_ = w.SetUp(ctx)
		case !w.InBox():
			w.ahead = &preparation{checkout: checkout, done: make(chan struct{}), untouched: true}
			close(w.ahead.done)
		}
		p.mu.Lock()
		p.free = slices.Insert(p.free, 0, w)
		p.mu.Unlock()
	}
}
