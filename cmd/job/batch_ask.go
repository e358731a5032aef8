package job

import (
	"context"
	"errors"
	"sync"

	"git-dex/ralph"
	"git-dex/ralph/event"
)

// attention is the user's, which the jobs of a batch get one at a time.
type attention struct {
	mu sync.Mutex
	// interrupt stops the whole batch: at a question, Ctrl-C is a key and sends no signal.
	interrupt context.CancelFunc
	// goesOn holds the answers about checks that fail at the start.
	goesOn map[string]bool
}

// share returns the spec as one job is to use it.
func (a *attention) share(spec Spec, emit event.Sink) Spec {
	if spec.Person != nil {
		spec.Person = sharedPerson{spec.Person, a, emit}
	}
	lenient := spec.Lenient
	spec.Lenient = func(ctx context.Context, failure *ralph.Rejection) bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		if _, asked := a.goesOn[failure.Reason]; !asked {
			a.goesOn[failure.Reason] = lenient(ctx, failure)
		}
		return a.goesOn[failure.Reason]
	}
	if spec.Finalize != nil {
		spec.Finalize = new(*spec.Finalize)
		spec.Finalize.Lenient = spec.Lenient
	}
	return spec
}

type sharedPerson struct {
	ralph.Person
	attention *attention
	emit      event.Sink
}

func (p sharedPerson) Answer(ctx context.Context, questions []string) ([]string, error) {
	return inTurn(ctx, p, "its planner has questions", func() ([]string, error) { return p.Person.Answer(ctx, questions) })
}

func (p sharedPerson) Decide(ctx context.Context, draft ralph.PlanStatus) (ralph.Decision, error) {
	return inTurn(ctx, p, "its plan needs approval", func() (ralph.Decision, error) { return p.Person.Decide(ctx, draft) })
}

// inTurn says which job is asking, and asks.
func inTurn[T any](ctx context.Context, p sharedPerson, why string, ask func() (T, error)) (answer T, err error) {
	p.attention.mu.Lock()
	defer p.attention.mu.Unlock()
	if ctx.Err() != nil {
		return answer, context.Cause(ctx)
	}
	p.emit.Notef("%s", why)
	if answer, err = ask(); errors.Is(err, context.Canceled) {
		p.attention.interrupt()
	}
	return answer, err
}
