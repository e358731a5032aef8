package web

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"git-dex/cmd/job"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// ownRuns are the runs that this server started.
type ownRuns struct {
	mu      sync.Mutex
	runs    []*ownRun
	stopped bool
}

func (o *ownRuns) add(run *ownRun) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stopped {
		return refuse(http.StatusServiceUnavailable, "the server is stopping; start it again with `git dex serve`")
	}
	o.runs = append(o.runs, run)
	return nil
}

func (o *ownRuns) all() []*ownRun {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.runs)
}

// find returns nil for a run that another process started.
func (o *ownRuns) find(id string) *ownRun {
	for _, run := range o.all() {
		if run.id == id {
			return run
		}
	}
	return nil
}

// stop cancels the live runs, and waits until their work is safe.
func (o *ownRuns) stop() event.Result {
	o.mu.Lock()
	o.stopped = true
	o.mu.Unlock()
	result := event.Complete
	for _, run := range o.all() {
		if run.cancel(); !run.now().ended() {
			result = event.Interrupted
		}
	}
	for _, run := range o.all() {
		_, _ = run.await(context.Background(), runState.ended)
	}
	return result
}

// waiting is what a run needs from a person.
type waiting struct {
	For       string    `json:"for"`
	Plan      *planView `json:"plan,omitempty"`
	Questions []string  `json:"questions,omitempty"`

	// reply has room for the one response.
	reply chan response
}

type response struct {
	decision ralph.Decision
	answers  []string
}

// runState is what this server knows of its run, beyond the log.
type runState struct {
	run event.Run
	// begun says that the run has a log. One that waits for a draft's approval may have none yet.
	begun   bool
	waiting *waiting
	summary *job.Summary
	// fault is wrong input or settings.
	fault error
}

func (s runState) ended() bool   { return s.summary != nil }
func (s runState) settled() bool { return s.ended() || s.waiting != nil }
func (s runState) started() bool { return s.begun || s.settled() }

// ownRun is one of them. It is the run's ralph.Person: a question waits until a request answers it.
type ownRun struct {
	id     string
	cancel context.CancelFunc

	mu    sync.Mutex
	state runState
	// changed is closed and replaced at each change.
	changed chan struct{}
}

func (r *ownRun) update(change func(*runState)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.state)
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *ownRun) now() runState {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

func (r *ownRun) await(ctx context.Context, reached func(runState) bool) (runState, error) {
	for {
		r.mu.Lock()
		state, changed := r.state, r.changed
		r.mu.Unlock()
		if reached(state) {
			return state, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

func (r *ownRun) ask(ctx context.Context, question *waiting) (response, error) {
	question.reply = make(chan response, 1)
	r.update(func(s *runState) {
		if s.waiting = question; question.Plan != nil {
			s.run.Plan = question.Plan.Name
		}
	})
	select {
	case answer := <-question.reply:
		return answer, nil
	case <-ctx.Done():
		r.update(func(s *runState) { s.waiting = nil })
		return response{}, ctx.Err()
	}
}

// respond fails if the run no longer waits for this very question.
func (r *ownRun) respond(question *waiting, answer response) error {
	err := refuse(http.StatusConflict, "another request has just answered; GET /api/runs/%s says where the run stands", r.id)
	r.update(func(s *runState) {
		if s.waiting == question {
			question.reply <- answer
			s.waiting, err = nil, nil
		}
	})
	return err
}

func (r *ownRun) Answer(ctx context.Context, questions []string) ([]string, error) {
	answer, err := r.ask(ctx, &waiting{For: "answers", Questions: questions})
	return answer.answers, err
}

func (r *ownRun) Decide(ctx context.Context, draft ralph.PlanStatus) (ralph.Decision, error) {
	answer, err := r.ask(ctx, &waiting{For: "approval", Plan: new(viewPlan(draft))})
	return answer.decision, err
}

func (r *ownRun) OfferDebate(context.Context) (bool, string, error) { return false, "", nil }
