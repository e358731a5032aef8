package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
)

// Person is whoever approves plans: at a terminal, in the session or on the dashboard.
type Person interface {
	// Answer returns one answer for each question.
	Answer(ctx context.Context, questions []string) ([]string, error)
	Decide(ctx context.Context, draft PlanStatus) (Decision, error)
	// OfferDebate follows the rejection of a debated plan. The objection to that plan may be empty.
	OfferDebate(ctx context.Context) (wanted bool, objection string, err error)
}

var (
	// ErrNobodyToAsk is a Person's answer when there is no terminal.
	ErrNobodyToAsk = errors.New("there is no terminal to ask on")
	// ErrRejected means that the person turned the plan down.
	ErrRejected = errors.New("the draft was rejected")
)

// Verdict is what a person does with a draft.
type Verdict string

// The verdicts.
const (
	Accept Verdict = "accept"
	Revise Verdict = "revise"
	Reject Verdict = "reject"
)

// Decision is a verdict, with the person's words or edits.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Feedback says what to revise.
	Feedback string `json:"feedback,omitempty"`
	// Edited is the draft as the person edited it. With Accept it becomes the plan; with Revise its diff is the feedback.
	Edited string `json:"edited,omitempty"`
}

// Approve has a stored plan approved, if it is a draft or came from another repository. A nil person accepts it.
func (e *Engine) Approve(ctx context.Context, stored *Stored, person Person) error {
	if stored.Approved {
		return nil
	}
	if commands := stored.commands(); person == nil && !stored.drafted && commands != "" {
		e.Emit.Notef("Accepting the plan %s from another clone, which runs:%s", stored.Name, commands)
	}
	p := &planning{engine: e, plan: stored, request: PlanRequest{Person: person}}
	return p.approve(ctx)
}

// NeedApproval refuses a plan that nobody has accepted in this repository, and shows what it would run.
func (s *Stored) NeedApproval() error {
	if s.Approved {
		return nil
	}
	commands := s.commands()
	if commands != "" {
		commands = ". It runs:" + commands
	}
	return gitx.Usagef("the plan %s is not approved here; read and approve it with `git dex run %s`%s", s.Name, s.Handle(), commands)
}

// commands lists the plan's checks, each after a line break.
func (s *Stored) commands() string {
	commands := slices.Clone(s.Checks)
	for _, group := range s.Groups {
		commands = append(commands, group.Checks...)
	}
	var list strings.Builder
	for _, command := range slices.Compact(commands) {
		list.WriteString("\n  $ " + command)
	}
	return list.String()
}

// feedbackMemo holds, by a revision's record, the feedback that no draft has answered yet.
const feedbackMemo memoKind = "feedback"

// approve goes round for as long as the person asks for revisions.
func (p *planning) approve(ctx context.Context) error {
	e, name := p.engine, p.plan.Name
	if feedback := e.memo(feedbackMemo, p.plan.record); feedback != "" {
		e.Emit.Notef("Sending the feedback that the last revision did not finish: %s", oneLine(feedback, 100))
		if err := p.applyFeedback(ctx, feedback); err != nil {
			return err
		}
	}
	for p.request.Person != nil {
		e.notify(notice{Reason: needsVerdict, Run: event.Run{Plan: name}, Message: "The plan " + name + " needs approval"})
		decision, err := p.request.Person.Decide(ctx, Describe(p.plan))
		if errors.Is(err, ErrNobodyToAsk) {
			return fmt.Errorf("the plan %s needs approval, and %w. The draft is kept: repeat the command with --yes to accept it", name, err)
		} else if err != nil {
			return err
		}
		if decision.Verdict == Reject {
			if decision, err = p.rejectOrDebate(ctx); err != nil {
				return err
			}
		}
		if decision.Verdict == Accept {
			if err := p.adopt(ctx, decision.Edited); err != nil {
				return err
			}
			break
		}
		if err := p.takeFeedback(ctx, decision); err != nil {
			return err
		}
	}
	if err := e.CanRun(p.plan.Plan); err != nil {
		return err
	}
	return e.accept(ctx, p.plan)
}

// freshStart begins the feedback that asks for a new debate.
const freshStart = "I rejected this plan. Do not patch it: think again from what I asked for."

// rejectOrDebate returns ErrRejected, unless the person wants a fresh debate.
func (p *planning) rejectOrDebate(ctx context.Context) (Decision, error) {
	var interrupted error
	if p.request.Debate != nil {
		wanted, objection, err := p.request.Person.OfferDebate(ctx)
		if interrupted = err; wanted && err == nil {
			return Decision{Verdict: Revise, Feedback: strings.TrimSpace(freshStart + "\n\n" + objection)}, nil
		}
	}
	return Decision{}, errors.Join(cmp.Or(p.engine.reject(context.WithoutCancel(ctx), p.plan), ErrRejected), interrupted)
}

// adopt makes the person's own wording the plan.
func (p *planning) adopt(ctx context.Context, edited string) error {
	if edited == "" {
		return nil
	}
	parsed, err := plan.Parse([]byte(edited))
	if err != nil {
		return gitx.Usagef("the edited plan: %w", err)
	}
	return p.revise(ctx, proposal{plan: parsed, text: edited}, p.plan.Agent)
}

func (p *planning) takeFeedback(ctx context.Context, decision Decision) error {
	feedback := decision.Feedback
	if decision.Edited != "" {
		diff, err := p.engine.Repo.DiffText(ctx, strings.TrimSpace(p.plan.Text)+"\n", strings.TrimSpace(decision.Edited)+"\n")
		if err != nil {
			return err
		}
		feedback += "I edited the plan. Keep my wording, act on any notes that I left in it, and bring the rest in line.\n\n--- draft\n+++ edited\n" + diff
	}
	if err := p.engine.setMemo(feedbackMemo, p.plan.record, feedback); err != nil {
		return err
	}
	if err := p.save(ctx, "Feedback", ledger.Text(planRecord(p.plan.Name, feedbackRecord), feedback)); err != nil {
		return err
	}
	return p.applyFeedback(ctx, feedback)
}

// applyFeedback has the draft revised or, after a rejection, debated afresh.
func (p *planning) applyFeedback(ctx context.Context, feedback string) error {
	e, old := p.engine, *p.plan
	if err := e.Begin(ctx, old.Name, ""); err != nil {
		return err
	}
	if p.values.Feedback != "" {
		p.values.Exchanges = append(p.values.Exchanges, "Earlier feedback, already applied: "+p.values.Feedback)
	}
	p.values.Feedback = feedback
	take, rejected := p.revise, strings.HasPrefix(feedback, freshStart)
	if p.turns = nil; rejected && p.request.Debate != nil {
		take = p.open
	}
	if err := p.draft(ctx, take); err != nil {
		return err
	}
	if err := e.setMemo(feedbackMemo, old.record, ""); err != nil || !rejected {
		return err
	}
	// Recorded any earlier, the rejection would leave an interrupted debate no plan to resume from.
	if err := e.reject(ctx, &old); err != nil {
		return err
	}
	// The new plan is no longer the one that the feedback rejects.
	p.values.Feedback = strings.Replace(feedback, freshStart, "I rejected an earlier plan, which this one replaces.", 1)
	return p.debateForApproval(ctx)
}

// DecideDraft accepts or rejects a draft as it stands, outside any run. It calls no agent.
func (e *Engine) DecideDraft(ctx context.Context, stored *Stored, accepted bool) error {
	if !accepted {
		return e.reject(ctx, stored)
	}
	if err := e.CanRun(stored.Plan); err != nil || stored.Approved {
		return err
	}
	return e.accept(ctx, stored)
}
