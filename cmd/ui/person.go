package ui

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/plan"
)

// Editor opens a file for the user to edit.
type Editor func(ctx context.Context, path string) error

// person is the user at the terminal.
type person struct {
	console *Console
	edit    Editor
}

// Person returns the user at the terminal, if there is one, as the approver of plans.
func (c *Console) Person(edit Editor) ralph.Person {
	if c.host == nil {
		return person{c, edit}
	}
	return person{c, func(ctx context.Context, path string) error {
		return c.host.Lend(func() error { return edit(ctx, path) })
	}}
}

func (u person) Answer(ctx context.Context, questions []string) ([]string, error) {
	if !u.console.canAsk() {
		return nil, ralph.ErrNobodyToAsk
	}
	defer u.console.hold()()
	page, answers := u.console.stderr, make([]string, len(questions))
	page.Linef("The planner has %s. An empty answer leaves it to the planner.", Count(len(questions), "question"))
	for i, question := range questions {
		page.Linef("")
		page.Block("", Bold, ansi.Wordwrap(Safe(question), page.width(), ""))
		var err error
		if answers[i], err = u.console.asker.Text(ctx, "Answer:"); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// The choices at the approval question.
const (
	acceptChoice     = "Accept"
	reviseChoice     = "Revise: say what to change"
	editChoice       = "Edit in your editor"
	rejectChoice     = "Reject"
	sendEditsChoice  = "Send my edits to the planner"
	adoptEditsChoice = "Accept my version as it stands"
	editAgainChoice  = "Edit again"
	discardChoice    = "Discard my edits"
)

func (u person) Decide(ctx context.Context, draft ralph.PlanStatus) (ralph.Decision, error) {
	if !u.console.canAsk() {
		return ralph.Decision{}, ralph.ErrNobodyToAsk
	}
	defer u.console.hold()()
	page := u.console.stderr
	page.Linef("")
	Draft(page, draft)
	page.Linef("")
	for {
		choice, err := u.console.asker.Choice(ctx, "Accept this plan of "+Count(len(draft.Groups), "task")+"?", acceptChoice, reviseChoice, editChoice, rejectChoice)
		var decision ralph.Decision
		switch choice {
		case acceptChoice:
			decision.Verdict = ralph.Accept
		case rejectChoice:
			decision.Verdict = ralph.Reject
		case reviseChoice:
			if decision.Feedback, err = u.console.asker.Text(ctx, "What should change?"); strings.TrimSpace(decision.Feedback) != "" {
				decision.Verdict = ralph.Revise
			}
		case editChoice:
			decision, err = u.decideByEditing(ctx, draft)
		}
		if err != nil || decision.Verdict != "" {
			return decision, err
		}
	}
}

func (u person) OfferDebate(ctx context.Context) (wanted bool, objection string, err error) {
	defer u.console.hold()()
	if wanted, err = u.console.asker.Confirm(ctx, "Start a fresh debate?"); wanted && err == nil {
		objection, err = u.console.asker.Text(ctx, "What was wrong with this plan? (optional)")
	}
	return wanted, objection, err
}

// decideByEditing returns no verdict if the user backs out.
func (u person) decideByEditing(ctx context.Context, draft ralph.PlanStatus) (ralph.Decision, error) {
	page := u.console.stderr
	for text := strings.TrimSpace(draft.Text) + "\n"; ; {
		edited, err := u.edit.Text(ctx, draft.Name+".md", text)
		if ctx.Err() != nil {
			return ralph.Decision{}, context.Cause(ctx)
		} else if err != nil {
			page.Linef("The editor failed (%s), so the plan is unchanged.", err)
			return ralph.Decision{}, nil
		}
		if text = edited; strings.TrimSpace(text) == strings.TrimSpace(draft.Text) || strings.TrimSpace(text) == "" {
			page.Linef("The plan is unchanged.")
			return ralph.Decision{}, nil
		}
		choices := []string{sendEditsChoice, adoptEditsChoice, editAgainChoice, discardChoice}
		if _, err := plan.Parse([]byte(text)); err != nil {
			page.Linef("Your version cannot run as it stands: %s", err)
			choices = []string{sendEditsChoice, editAgainChoice, discardChoice}
		}
		switch choice, err := u.console.asker.Choice(ctx, "Your edits:", choices...); choice {
		case sendEditsChoice:
			return ralph.Decision{Verdict: ralph.Revise, Edited: text}, nil
		case adoptEditsChoice:
			return ralph.Decision{Verdict: ralph.Accept, Edited: text}, nil
		case editAgainChoice:
		default:
			return ralph.Decision{}, err
		}
	}
}

// Text has the user edit text, in a temporary file of this name.
func (edit Editor) Text(ctx context.Context, name, text string) (string, error) {
	dir, err := os.MkdirTemp("", "git-dex-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", err
	}
	if err := edit(ctx, path); err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return config.ReadText(file, "the edited plan")
}
