package job

import (
	"context"
	"sync"

	"git-dex/ralph"
)

// sharedPerson is asked by one job at a time.
type sharedPerson struct {
	ralph.Person
	attention *sync.Mutex
}

func (p sharedPerson) Answer(ctx context.Context, questions []string) ([]string, error) {
	p.attention.Lock()
	defer p.attention.Unlock()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return p.Person.Answer(ctx, questions)
}

func (p sharedPerson) Decide(ctx context.Context, draft ralph.PlanStatus) (ralph.Decision, error) {
	p.attention.Lock()
	defer p.attention.Unlock()
	if ctx.Err() != nil {
		return ralph.Decision{}, context.Cause(ctx)
	}
	return p.Person.Decide(ctx, draft)
}

// oneAtATime keeps jobs from asking at once, and from asking about the same failing checks again.
func oneAtATime(person ralph.Person, lenient ralph.Leniency) (ralph.Person, ralph.Leniency) {
	attention, answers := &sync.Mutex{}, map[string]bool{}
	if person != nil {
		person = sharedPerson{person, attention}
	}
	return person, func(ctx context.Context, failure *ralph.Rejection) bool {
		attention.Lock()
		defer attention.Unlock()
		if _, asked := answers[failure.Reason]; !asked {
			answers[failure.Reason] = lenient(ctx, failure)
		}
		return answers[failure.Reason]
	}
}
