package rig

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Served is a running `git dex serve`.
type Served struct {
	// URL is the one that it printed, and Origin and Token are its parts.
	URL, Origin, Token string

	cmd    *exec.Cmd
	stderr bytes.Buffer
}

// Serve starts the world's git-dex in a repository. It must be stopped.
func (w *World) Serve(repo string) (*Served, error) {
	s := &Served{cmd: w.Command(repo, "git-dex", "serve")}
	s.cmd.Stderr = &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	s.URL = strings.TrimSpace(line)
	printed, err := url.Parse(s.URL)
	if err != nil || printed.Host == "" {
		_, stderr := s.Stop()
		return nil, fmt.Errorf("git dex serve printed %q, not a URL\n%s", line, stderr)
	}
	s.Origin, s.Token = "http://"+printed.Host, printed.Query().Get("token")
	return s, nil
}

// Pid is the server's process id.
func (s *Served) Pid() int { return s.cmd.Process.Pid }

// CPU is the time that a stopped server and its children took.
func (s *Served) CPU() time.Duration {
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// Stop interrupts the server as Ctrl-C does, and waits for it. It may be called again.
func (s *Served) Stop() (exitCode int, stderr string) {
	_ = s.cmd.Process.Signal(os.Interrupt)
	_ = s.cmd.Wait()
	return s.cmd.ProcessState.ExitCode(), s.stderr.String()
}

// Message is one server-sent event.
type Message struct{ ID, Name, Data string }

// Messages reads a stream until it ends.
func Messages(stream io.Reader) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		var message Message
		for lines := bufio.NewReader(stream); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
			case "id":
				message.ID = value
			case "event":
				message.Name = value
			case "data":
				message.Data = value
			case "":
				if message.Data != "" && !yield(message) {
					return
				}
				message = Message{}
			}
		}
	}
}
