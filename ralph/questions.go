package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"git-dex/gitx/ledger"
)

// maxQuestionRounds bounds how often the planner may ask before it must assume.
const maxQuestionRounds = 3

// answerPending has the person answer what the planner asked last, if anything.
func (p *planning) answerPending(ctx context.Context) error {
	questions := p.pending
	if p.pending = nil; len(questions) == 0 || p.request.Person == nil {
		return nil
	}
	p.engine.notify(notice{Reason: hasQuestion, Questions: questions, Message: "The planner asks: " + strings.Join(questions, " ")})
	answers, err := p.request.Person.Answer(ctx, questions)
	if errors.Is(err, ErrNobodyToAsk) {
		return fmt.Errorf("the planner has questions, and %w. Answer them in the request, or add --yes to let it state assumptions:\n  %s",
			err, strings.Join(questions, "\n  "))
	} else if err != nil {
		return err
	}
	var exchange strings.Builder
	for i, question := range questions {
		fmt.Fprintf(&exchange, "Question: %s\nAnswer: %s\n\n", question, cmp.Or(strings.TrimSpace(answers[i]), "(none given: decide, and state the assumption)"))
	}
	p.values.Exchanges = append(p.values.Exchanges, exchange.String())
	return p.save(ctx, "Answers", ledger.Text(planRecord(p.plan.Name, answersRecord), exchange.String()))
}

// takeUpUndrafted reports whether the name belongs to this same request, which was stopped
// before its first draft. If so, its questions and answers are not paid for or typed again.
func (p *planning) takeUpUndrafted(name string) (bool, error) {
	view, err := p.engine.Ledger.View()
	if err != nil {
		return false, err
	}
	records, err := view.List(planDir(name))
	if err != nil {
		return false, err
	}
	var request, text string
	var pending, exchanges []string
	for _, record := range records {
		switch record = planDir(name) + "/" + record; {
		case strings.HasSuffix(record, revisionRecord):
			return false, nil
		case strings.HasSuffix(record, requestRecord):
			if text, err = view.Text(record); strings.TrimSpace(text) != request {
				request, pending, exchanges = strings.TrimSpace(text), nil, nil
			}
		case strings.HasSuffix(record, questionsRecord):
			pending, err = ledger.Decode[[]string](view, record)
		case strings.HasSuffix(record, answersRecord):
			text, err = view.Text(record)
			pending, exchanges = nil, append(exchanges, text)
		}
		if err != nil {
			return false, err
		}
	}
	if request != strings.TrimSpace(p.request.Request) {
		return false, nil
	}
	p.pending, p.values.Exchanges = pending, exchanges
	return true, nil
}
