// Package ui renders events and results for a terminal or a pipe, and asks questions.
package ui

import (
	"bufio"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/log"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"git-dex/ralph"
	"git-dex/ralph/event"
)

// Invalid is the result of wrong usage, settings or input. No run ends with it.
const Invalid event.Result = "INVALID"

// Options say what the user wants printed.
type Options struct{ JSON, Events, Verbose bool }

// Console is the process's output: progress on stderr, results on stdout.
type Console struct {
	options Options
	stdout  io.Writer
	stderr  *Page
	asker   Asker
	// host, if there is one, has the terminal.
	host Host

	mu     sync.Mutex
	logger *log.Logger
	// board is the live display. It is nil unless stderr is a terminal.
	board *board
	// held keeps events back while a question is on the screen.
	held    []event.Event
	holding bool
}

// IsTerminal reports whether the file is a terminal that can move its cursor.
func IsTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// HasColour reports whether output to the file should be coloured.
func HasColour(file *os.File) bool { return IsTerminal(file) && os.Getenv("NO_COLOR") == "" }

// NewConsole returns a Console, which must be closed.
func NewConsole(options Options) *Console {
	c := &Console{options: options, stdout: os.Stdout, asker: surveyor{}, stderr: NewPage(os.Stderr, HasColour(os.Stderr))}
	c.stderr.window = os.Stderr
	// Hiding the file keeps the logger from asking the terminal for its colours, and waiting ten seconds for one that does not say.
	c.logger = log.NewWithOptions(struct{ io.Writer }{os.Stderr}, log.Options{ReportTimestamp: !IsTerminal(os.Stderr), TimeFormat: time.TimeOnly})
	if HasColour(os.Stderr) {
		c.logger.SetColorProfile(termenv.ANSI)
	}
	if IsTerminal(os.Stderr) && (!options.Events || !IsTerminal(os.Stdout)) {
		c.board = newBoard(c.stderr, &c.mu)
	}
	return c
}

// Show renders an event.
func (c *Console) Show(e event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.options.Events && (e.Kind != event.Command || c.options.Verbose) {
		_ = event.NewEncoder(c.stdout).Encode(e)
	}
	if c.holding {
		c.held = append(c.held, e)
		return
	}
	c.render(e)
}

func (c *Console) render(e event.Event) {
	if c.host != nil {
		c.renderHosted(e)
		return
	}
	text, lasting := Narrate(e)
	if text != "" && (c.options.Verbose || lasting == Always || lasting == WithoutBoard && c.board == nil) {
		c.board.erase()
		if e.Kind == event.Warning {
			c.logger.Warn(text)
		} else {
			c.logger.Print(text)
		}
		if e.Kind == event.DebateTurn {
			critique(c.stderr, e.Text)
		}
	}
	c.board.update(e)
}

// hold gives the terminal to a question or an editor until the returned function is called.
func (c *Console) hold() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holding = true
	c.board.pause(true)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.board.pause(false)
		for _, e := range c.held {
			c.render(e)
		}
		c.holding, c.held = false, nil
	}
}

// Close takes the live display off the screen for good.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.board.pause(true)
}

// Print writes a command's result: as JSON if that was asked for, and else as the renderer has it.
func Print[T any](c *Console, result T, render func(*Page, T)) {
	if c.options.JSON || c.options.Events {
		c.PrintJSON(result)
		return
	}
	c.Close()
	if c.host != nil {
		render(c.stderr, result)
		return
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	render(&Page{out: out, colour: HasColour(os.Stdout), window: os.Stdout, notes: &Page{out: after{out, os.Stderr}, colour: c.stderr.colour}}, result)
}

// after keeps two streams in order on a shared terminal.
type after struct {
	first *bufio.Writer
	io.Writer
}

func (a after) Write(p []byte) (int, error) {
	_ = a.first.Flush()
	return a.Writer.Write(p)
}

// PrintJSON writes one document; with --events, as the last line.
func (c *Console) PrintJSON(document any) {
	c.Close()
	encoder := event.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	if c.options.Events {
		document = struct {
			Type   string `json:"type"`
			Result any    `json:"result"`
		}{"result", document}
	} else {
		encoder.SetIndent("", "  ")
	}
	_ = encoder.Encode(document)
}

// Fail reports an error that left no other result.
func (c *Console) Fail(problem ralph.Problem) {
	c.Close()
	Problems(c.stderr, []ralph.Problem{problem})
	if c.options.JSON || c.options.Events {
		c.PrintJSON(struct {
			Result event.Result `json:"result"`
			Error  string       `json:"error"`
		}{problem.Result, problem.Text})
	}
}

// Stderr is the page for a result that may not go to stdout, as in a hook.
func (c *Console) Stderr() *Page {
	c.Close()
	return c.stderr
}
