package shell

import (
	"context"
	"strings"

	"git-dex/cmd/ui"
)

// question is one that work waits on. Without choices, the answer is text.
type question struct {
	message string
	choices []option
	answer  chan string
	// displaced is what the user was typing when the question came.
	displaced editor
}

func (s *session) Text(ctx context.Context, message string) (string, error) {
	return s.Choice(ctx, message)
}

func (s *session) Confirm(ctx context.Context, message string) (bool, error) {
	choice, err := s.Choice(ctx, message, "No", "Yes")
	return choice == "Yes", err
}

func (s *session) Choice(ctx context.Context, message string, choices ...string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	q := &question{message: message, answer: make(chan string, 1)}
	for _, choice := range choices {
		q.choices = append(q.choices, option{text: choice})
	}
	s.flush()
	s.program.Send(q)
	select {
	case answer := <-q.answer:
		s.page.Linef("%s %s %s", s.page.Paint(ui.Green, "?"), s.page.Paint(ui.Bold, message), s.page.Paint(ui.Cyan, answer))
		return answer, nil
	case <-ctx.Done():
		s.program.Send(withdrawn{})
		return "", context.Cause(ctx)
	}
}

// withdrawn says that nothing waits on the question any more.
type withdrawn struct{}

func (m *model) pose(q *question) {
	m.question, q.displaced, m.input, m.picked = q, m.input, editor{}, 0
	if len(q.displaced.text) > 0 { // The Enter that was meant for that text must not accept a plan.
		m.picked = -1
	}
}

func (m *model) dropQuestion() {
	if m.question != nil {
		m.input, m.question, m.picked = m.question.displaced, nil, 0
	}
}

func (m *model) answer() {
	answer := strings.TrimSpace(m.input.String())
	if m.question.choices != nil {
		menu := m.menu()
		if len(menu) == 0 || m.picked < 0 {
			return
		}
		answer = menu[m.picked].text
	}
	m.question.answer <- answer
	m.dropQuestion()
}
