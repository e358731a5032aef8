// Package shell is the interactive session. It reads what the user types, and hands it to the commands that exist.
package shell

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"git-dex/cmd/ui"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// Options connect a session to the command line.
type Options struct {
	// Engine says how to open the repository. The session sets the sink.
	Engine ralph.Options
	// Execute runs a command line of git dex, which reports through the host.
	Execute func(ctx context.Context, host ui.Host, args []string) event.Result
}

// session does the work that the model asks for, one piece at a time. It is the ui.Host of each.
type session struct {
	Options
	ctx     context.Context
	program *tea.Program
	page    *ui.Page
	working sync.WaitGroup
	header  header
	// unfinished is the last command line, if it stopped short.
	unfinished []string
	exit       bool

	printing sync.Mutex
	// unprinted gathers lines, since each print redraws the foot of the screen.
	unprinted strings.Builder
	// closed says that the program has left the terminal.
	closed bool
}

// Run holds a session until the user ends it or the context does.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &session{Options: options, ctx: ctx}
	s.page = ui.NewPage(s, ui.HasColour(os.Stdout))
	m := &model{ctx: ctx, session: s, page: s.page, width: 80, height: 24}
	err := s.inRepository(ctx, func(e *ralph.Engine) error {
		s.header, m.history = readHeader(ctx, e), readHistory(filepath.Join(e.LocalDir("session"), "history"))
		m.greeting = greeting(s.page, e)
		return nil
	})
	if err != nil {
		return err
	}
	m.header = s.header
	defer guardTerminal()()
	// The page leaves colour out where it is unwanted, and signals end the context.
	s.program = tea.NewProgram(m, tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	defer context.AfterFunc(ctx, func() { s.program.Send(ended{}) })()
	defer s.forwardInterrupts()()
	_, err = s.program.Run()
	s.printing.Lock()
	s.closed = true
	s.printing.Unlock()
	cancel()
	s.working.Wait()
	return err
}

// forwardInterrupts makes SIGINT do what Ctrl-C does.
func (s *session) forwardInterrupts() (stop func()) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for range interrupts {
			s.program.Send(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
		}
	}()
	return func() {
		signal.Stop(interrupts)
		close(interrupts)
	}
}

func greeting(page *ui.Page, e *ralph.Engine) string {
	text := page.Paint(ui.Bold, "git dex") + " " + page.Paint(ui.Dim, "in "+e.Repo.Root+" · /help lists the commands")
	if earlier, _ := e.Conversation(); len(earlier) > 0 {
		text += "\n" + page.Paint(ui.Dim, "The conversation goes on from "+ui.Count(len(earlier), "earlier question")+"; /clear starts afresh.")
	}
	return string(text)
}

// inRepository opens a fresh engine, so that each piece of work sees the settings and the branch as they are now.
func (s *session) inRepository(ctx context.Context, work func(*ralph.Engine) error) error {
	options := s.Engine
	options.Sink = ui.NewHostedConsole(ui.Options{}, s).Show
	e, err := ralph.Open(ctx, options)
	if err != nil {
		return err
	}
	defer e.Close()
	return work(e)
}

func (s *session) start(ctx context.Context, sent entry) {
	s.working.Go(func() {
		s.echo(sent)
		if err := s.do(ctx, sent); err != nil {
			ui.Problems(s.page, []ralph.Problem{ralph.ProblemOf("", err)})
		}
		_ = s.inRepository(s.ctx, func(e *ralph.Engine) error {
			s.header = readHeader(s.ctx, e)
			return nil
		})
		s.flush()
		s.program.Send(finished{s.header, s.exit})
	})
}

// echo puts what was sent in the scrollback; of a long paste, only the start.
func (s *session) echo(sent entry) {
	const shown = 20
	lines := strings.Split(sent.text, "\n")
	if len(lines) > shown+1 {
		lines = append(lines[:shown], "… and "+ui.Count(len(lines)-shown, "more line"))
	}
	s.page.Linef("")
	s.page.Block(string(s.page.Paint(ui.Bold+";"+modes[sent.mode].style, "›"))+" ", ui.Bold, lines[0])
	s.page.Block("  ", ui.Bold, strings.Join(lines[1:], "\n"))
	s.flush()
}

func (s *session) Write(lines []byte) (int, error) {
	s.printing.Lock()
	defer s.printing.Unlock()
	if s.unprinted.Len() == 0 {
		time.AfterFunc(20*time.Millisecond, s.flush)
	}
	return s.unprinted.Write(lines)
}

func (s *session) flush() {
	s.printing.Lock()
	defer s.printing.Unlock()
	text := s.unprinted.String()
	if s.unprinted.Reset(); s.closed {
		_, _ = io.WriteString(os.Stdout, text)
	} else if text != "" {
		// The renderer counts a tab as no width, and drops a print that is empty.
		s.program.Send(tea.Println(strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\t", "    ") + "\x1b[m")())
	}
}

func (s *session) Watch(e event.Event) {
	if e.Kind != event.Command {
		s.program.Send(e)
	}
}

func (s *session) Lend(use func() error) error {
	s.flush()
	returned := make(chan error, 1)
	s.program.Send(tea.Exec(borrower(use), func(err error) tea.Msg {
		returned <- err
		return nil
	})())
	select {
	case err := <-returned:
		return err
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

// borrower is a tea.ExecCommand that finds the terminal by itself.
type borrower func() error

func (b borrower) Run() error        { return b() }
func (borrower) SetStdin(io.Reader)  {}
func (borrower) SetStdout(io.Writer) {}
func (borrower) SetStderr(io.Writer) {}
