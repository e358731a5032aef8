// Package terminal runs a program in a pseudo-terminal, and reads the screen
// that a person would see. Tests of interactive commands are written with it.
package terminal

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

// Keys, for Type.
const (
	Enter = "\r"
	Up    = "\x1b[A"
	Down  = "\x1b[B"
	CtrlC = "\x03"
	CtrlD = "\x04"
)

// patience is long enough for a loaded machine; only a failing test uses it up.
const patience = time.Minute

// Terminal is a window with one program in it. Its methods end the test on failure.
type Terminal struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	screen  vt10x.Terminal
	output  transcript
	stopped chan struct{}
}

type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.text.Write(p)
}

// Start runs cmd in a window of that size, with TERM added to its Env. Streams
// that cmd already has are left alone. The program does not outlive the test.
func Start(t testing.TB, cmd *exec.Cmd, columns, rows int) *Terminal {
	t.Helper()
	cmd.Env = append([]string{"TERM=xterm"}, cmd.Env...)
	file, err := pty.StartWithSize(cmd, size(columns, rows))
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{t: t, cmd: cmd, pty: file, stopped: make(chan struct{})}
	// The emulator answers the program's queries, such as where the cursor is.
	term.screen = vt10x.New(vt10x.WithSize(columns, rows), vt10x.WithWriter(file))
	go func() {
		defer close(term.stopped)
		// Whole runes only: the emulator drops one that is split between writes.
		for output := bufio.NewReader(io.TeeReader(file, &term.output)); ; {
			r, _, err := output.ReadRune()
			if err != nil {
				break
			}
			_, _ = io.WriteString(term.screen, string(r))
		}
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		select {
		case <-term.stopped:
		case <-time.After(patience):
			t.Error("a process still holds the terminal")
		}
		_ = file.Close()
	})
	return term
}

func size(columns, rows int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}
}

// Type sends keys in one burst, as a paste does.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// Resize changes the window's size. Lines on the screen are cut, not wrapped again.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.screen.Resize(columns, rows)
	if err := pty.Setsize(term.pty, size(columns, rows)); err != nil {
		term.t.Fatal(err)
	}
}

// Screen returns what the window shows, without colours or space at the ends of lines.
func (term *Terminal) Screen() string {
	var screen strings.Builder
	for line := range strings.Lines(term.screen.String()) {
		screen.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return strings.TrimRight(screen.String(), "\n")
}

// Output returns every byte that the terminal has received.
func (term *Terminal) Output() string {
	term.output.Lock()
	defer term.output.Unlock()
	return term.output.text.String()
}

// CursorVisible reports whether the cursor is shown.
func (term *Terminal) CursorVisible() bool {
	term.screen.Lock()
	defer term.screen.Unlock()
	return term.screen.CursorVisible()
}

// Await waits for the screen to match a regular expression, in which ^ and $ match at each line.
func (term *Terminal) Await(pattern string) {
	term.t.Helper()
	term.await(term.Screen, pattern)
}

// AwaitOutput is Await for text that may have left the screen again.
func (term *Terminal) AwaitOutput(pattern string) {
	term.t.Helper()
	term.await(term.Output, pattern)
}

func (term *Terminal) await(read func() string, pattern string) {
	term.t.Helper()
	want := regexp.MustCompile("(?m)" + pattern)
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		final := term.hasStopped() || time.Now().After(deadline)
		if want.MatchString(read()) {
			return
		}
		if final {
			term.t.Fatalf("no match for %q; the screen is:\n%s", pattern, term.Screen())
		}
	}
}

func (term *Terminal) hasStopped() bool {
	select {
	case <-term.stopped:
		return true
	default:
		return false
	}
}

// AwaitExit waits for the program to end, which it must do with that code.
func (term *Terminal) AwaitExit(code int) {
	term.t.Helper()
	select {
	case <-term.stopped:
	case <-time.After(patience):
		term.t.Fatalf("the program has not ended:\n%s", term.Screen())
	}
	if got := term.cmd.ProcessState.ExitCode(); got != code {
		term.t.Fatalf("the program exited with %d, not %d:\n%s", got, code, term.Screen())
	}
}
