package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/AlecAivazis/survey/v2"
	"github.com/AlecAivazis/survey/v2/core"
	"github.com/AlecAivazis/survey/v2/terminal"
	"golang.org/x/term"

	"git-dex/ralph"
)

// canAsk guards every question: without a terminal, survey prints escape codes or waits for ever.
func (c *Console) canAsk() bool {
	return c.host != nil || term.IsTerminal(int(os.Stdin.Fd())) && IsTerminal(os.Stderr)
}

// ask puts one question. The console must be held.
func ask[T any](ctx context.Context, question survey.Prompt) (T, error) {
	var none T
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	core.DisableColor = !HasColour(os.Stderr)
	state, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return none, ralph.ErrNobodyToAsk
	}
	dropTypeahead(int(os.Stdin.Fd()))
	var answer T
	answered := make(chan error, 1)
	go func() {
		answered <- survey.AskOne(question, &answer, survey.WithStdio(&keyboard{File: os.Stdin}, os.Stderr, os.Stderr))
	}()
	select {
	case err = <-answered:
	case <-ctx.Done():
		_ = term.Restore(int(os.Stdin.Fd()), state)
		fmt.Fprint(os.Stderr, "\x1b[?25h\n") // survey hides the cursor
		return none, context.Cause(ctx)
	}
	switch {
	case errors.Is(err, terminal.InterruptErr):
		err = context.Canceled
	case errors.Is(err, io.EOF):
		err = ralph.ErrNobodyToAsk
	}
	return answer, err
}

// surveyor asks on a terminal that no host has.
type surveyor struct{}

func (surveyor) Confirm(ctx context.Context, message string) (bool, error) {
	return ask[bool](ctx, &survey.Confirm{Message: message})
}

func (surveyor) Text(ctx context.Context, message string) (string, error) {
	return ask[string](ctx, &survey.Input{Message: message})
}

func (surveyor) Choice(ctx context.Context, message string, choices ...string) (string, error) {
	// Matching anywhere, as survey does, would make "e" pick Accept.
	startsWith := func(typed, choice string, _ int) bool {
		return strings.HasPrefix(strings.ToLower(choice), strings.ToLower(typed))
	}
	return ask[string](ctx, &survey.Select{Message: message, Options: choices, Filter: startsWith})
}

// Confirm asks a question whose safe answer, and answer without a terminal, is no.
func (c *Console) Confirm(ctx context.Context, question string, preface func(*Page)) bool {
	if !c.canAsk() {
		return false
	}
	defer c.hold()()
	if preface != nil {
		preface(c.stderr)
	}
	yes, err := c.asker.Confirm(ctx, Line(question))
	return yes && err == nil
}

// ConfirmFailing asks whether to go on although checks fail before any work.
func (c *Console) ConfirmFailing(ctx context.Context, failure *ralph.Rejection) bool {
	return c.Confirm(ctx, "Go on anyway?", func(p *Page) {
		p.Block("  ", Dim, tail(failure.Output, 15))
		p.Linef("%s before any work. %s.", failure.Reason, failure.Advice)
		p.Linef("If you go on, commits land in spite of that failure until the command first passes.")
	})
}
