package ui

import (
	"context"
	"io"
	"os"

	"git-dex/ralph/event"
)

// Asker puts questions to the user.
type Asker interface {
	Text(ctx context.Context, message string) (string, error)
	Choice(ctx context.Context, message string, choices ...string) (string, error)
	Confirm(ctx context.Context, message string) (bool, error)
}

// Host is a front that owns the terminal, and shows a command's output and questions in its own way.
type Host interface {
	Asker
	// Writer takes lines that are safe.
	io.Writer
	// Watch receives every event, for the live display.
	Watch(event.Event)
	// Lend gives the terminal to another program for as long as use runs.
	Lend(use func() error) error
	// Spell says how a command line is typed in the host.
	Spell(command string) string
}

// NewHostedConsole returns a Console that leaves the terminal to the host.
func NewHostedConsole(options Options, host Host) *Console {
	page := NewPage(host, HasColour(os.Stdout))
	page.window, page.spell = os.Stdout, host.Spell
	return &Console{options: options, stdout: host, stderr: page, asker: host, host: host}
}

func (c *Console) renderHosted(e event.Event) {
	c.host.Watch(e)
	text, lasting := Narrate(e)
	if text == "" || lasting != Always && !c.options.Verbose {
		return
	}
	if e.Kind == event.Warning {
		c.stderr.Linef("%s %s", c.stderr.Paint(Yellow, "warning:"), text)
	} else {
		c.stderr.Block("", Plain, text)
	}
	if e.Kind == event.DebateTurn {
		critique(c.stderr, e.Text)
	}
}
