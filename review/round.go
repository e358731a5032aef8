package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/prompt"
)

// round is the review of one content.
type round struct {
	*session
	at      Range
	subject *subject

	// mu guards the memory, which reviewers add to as each finishes.
	mu     sync.Mutex
	memory *memory
	// dismissals are by finding id.
	dismissals map[string]Dismissal
}

func (s *session) open(ctx context.Context, at Range) (r *round, err error) {
	r = &round{session: s, at: at}
	if r.subject, err = readSubject(ctx, s.engine.Repo, at.Base, at.Head); err != nil {
		return nil, err
	}
	view, err := s.engine.Ledger.View()
	if err != nil {
		return nil, err
	}
	r.memory, err = recall(view, r.subject.content)
	return r, err
}

// findings are the current findings of this review's reviewers.
func (r *round) findings() ([]Finding, error) {
	r.mu.Lock()
	findings := r.memory.findings(r.reviewers)
	r.mu.Unlock()
	return current(r.engine, r.at.Head, findings)
}

func (r *round) heardAll() bool {
	return !slices.ContainsFunc(r.reviewers, func(reviewer Reviewer) bool { return !r.memory.has(reviewer) })
}

// gather has the reviewers that have not reviewed this content do so, all at once.
func (r *round) gather(ctx context.Context, afresh bool) error {
	missing := slices.DeleteFunc(slices.Clone(r.reviewers), func(reviewer Reviewer) bool { return !afresh && r.memory.has(reviewer) })
	if len(missing) == 0 {
		return nil
	}
	view, err := r.engine.Ledger.View()
	if err != nil {
		return err
	}
	candidates, err := relatives(ctx, r.engine.Repo, view, r.at, r.subject.commits, missing)
	if err != nil {
		return err
	}
	if afresh {
		clear(r.memory.parts)
	}
	ancestors := r.ancestors(candidates)
	var assignments []assignment
	for _, reviewer := range missing {
		assignments = append(assignments, r.assign(reviewer, ancestors, afresh))
	}
	return r.consult(ctx, assignments)
}

// consult carries out assignments. One with nothing to read costs no call.
func (r *round) consult(ctx context.Context, assignments []assignment) error {
	var carried []opinion
	var called []assignment
	for _, a := range assignments {
		if a.size() == 0 {
			carried = append(carried, opinion{Reviewer: a.Name, Definition: a.definition, Findings: a.carried})
			continue
		}
		if err := r.engine.NeedAgent(agent.Review, a.Agent); err != nil {
			return err
		}
		called = append(called, a)
	}
	if err := r.remember(ctx, "Carry over the review", carried...); err != nil || len(called) == 0 {
		return err
	}
	if err := r.engine.Need(agent.Verify); err != nil {
		return err
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	if err := r.recallDismissals(called); err != nil {
		return err
	}
	failures, parts := make([]error, len(called)), make([][]*part, len(called))
	var reviewers sync.WaitGroup
	for i, a := range called {
		// Each difference is rendered once, however many reviewers read it.
		if twin := slices.IndexFunc(called[:i], func(other assignment) bool { return a.readsLike(other.difference) }); twin >= 0 {
			parts[i] = parts[twin]
		} else {
			parts[i] = r.parts(ctx, a.difference)
		}
		reviewers.Go(func() {
			if err := r.hear(ctx, a, parts[i]); err != nil {
				failures[i] = &reviewerError{a.Name, err}
			}
		})
	}
	reviewers.Wait()
	return errors.Join(failures...)
}

// recallDismissals reads those on the changed files, and on any other file that the reviewers have faulted.
func (r *round) recallDismissals(assignments []assignment) error {
	view, err := r.engine.Ledger.View()
	if err != nil {
		return err
	}
	files := slices.Collect(maps.Keys(r.subject.patches))
	for _, a := range assignments {
		for _, f := range a.carried {
			files = append(files, f.File)
		}
	}
	r.dismissals, err = readDismissals(view, files)
	return err
}

// reviewerError is a reviewer that gave no valid, complete answer.
type reviewerError struct {
	name string
	err  error
}

func (e *reviewerError) Error() string { return "the " + e.name + " reviewer: " + e.err.Error() }
func (e *reviewerError) Unwrap() error { return e.err }

func (r *round) remember(ctx context.Context, message string, opinions ...opinion) error {
	if len(opinions) == 0 {
		return nil
	}
	r.mu.Lock()
	var records []ledger.Record
	for _, o := range opinions {
		_, o.Again = r.memory.opinions[o.Reviewer]
		records = append(records, ledger.JSON(r.memory.record(opinionRecord), o))
		r.memory.addOpinion(o)
	}
	// Once the content is on the ledger, reviewers that end together can share a write.
	if r.memory.recorded {
		r.mu.Unlock()
	} else {
		defer r.mu.Unlock()
	}
	return r.memory.write(ctx, r.engine.Ledger, r.at, message, records...)
}

// hear gets one reviewer's answer to each part, and stores its opinion once it has read them all.
func (r *round) hear(ctx context.Context, a assignment, parts []*part) error {
	answers, failures := make([]opinion, len(parts)), make([]error, len(parts))
	var calls sync.WaitGroup
	for i := range parts {
		calls.Go(func() { answers[i], failures[i] = r.hearPart(ctx, a, parts, i) })
	}
	calls.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	whole, found := opinion{Reviewer: a.Name, Definition: a.definition, Findings: a.carried}, 0
	for _, answer := range answers {
		whole.Agent, whole.Findings, found = answer.Agent, overlay(whole.Findings, answer.Findings), found+len(answer.Findings)
	}
	return r.remember(ctx, fmt.Sprintf("Record what %s found (%d) in the review", a.Name, found), whole)
}

func (r *round) hearPart(ctx context.Context, a assignment, parts []*part, i int) (answer opinion, err error) {
	answer = opinion{Reviewer: a.Name, Definition: a.definition, Part: parts[i].digest}
	r.mu.Lock()
	earlier, heard := r.memory.parts[answer.Definition+answer.Part]
	r.mu.Unlock()
	if heard {
		return earlier, nil
	}
	err = r.call(ctx, func(site agent.Site) error {
		request := agent.Request{
			Role: agent.Review, Agent: a.Agent, Plan: r.request.Plan, Reviewer: a.Name,
			Prompt: prompt.Render(r.engine.Prompts, embedded, agent.Review, r.promptFor(a, parts, i)),
		}
		findings, reply, err := agent.Ask(ctx, r.engine.Agents, site, request, readFindings)
		for i, finding := range findings {
			finding.Reviewers = []string{a.Name}
			findings[i] = r.subject.locate(r.engine.Repo, finding, site.Dir())
		}
		answer.Agent, answer.Findings = reply.Agent.String(), findings
		return err
	})
	if err != nil || len(parts) == 1 {
		return answer, err
	}
	return answer, r.remember(ctx, fmt.Sprintf("Part %d by %s in the review", i+1, a.Name), answer)
}

// call runs a read-only job on the head, when one of the review's slots is free.
func (r *round) call(ctx context.Context, job func(agent.Site) error) error {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
		return r.engine.Consult(ctx, r.at.Head, job)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
