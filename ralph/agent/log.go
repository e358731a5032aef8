package agent

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// A log keeps this much of the start and of the end of what it is given.
const (
	logHead = 7 << 20
	logTail = 256 << 10
)

// smallTail is the size past which a tail takes all its room at once, since
// growing by steps would leave several times the limit as garbage.
const smallTail = 64 << 10

// tail keeps the last limit bytes that were written to it.
type tail struct {
	limit int
	// ring grows to limit; from then on, its oldest byte is at start.
	ring    []byte
	start   int
	dropped int64
}

func (t *tail) Write(p []byte) (int, error) {
	fits := min(len(p), t.limit-len(t.ring))
	if len(t.ring)+fits > max(cap(t.ring), smallTail) {
		t.ring = append(make([]byte, 0, t.limit), t.ring...)
	}
	t.ring = append(t.ring, p[:fits]...)
	for rest := p[fits:]; len(rest) > 0; {
		n := copy(t.ring[t.start:], rest)
		t.start, t.dropped, rest = (t.start+n)%t.limit, t.dropped+int64(n), rest[n:]
	}
	return len(p), nil
}

// copyTo is for a writer that cannot fail, or that remembers its error.
func (t *tail) copyTo(out io.Writer) {
	_, _ = out.Write(t.ring[t.start:])
	_, _ = out.Write(t.ring[:t.start])
}

func (t *tail) String() string {
	var text strings.Builder
	text.Grow(len(t.ring))
	t.copyTo(&text)
	return text.String()
}

// callLog is a private file of bounded size. A full disk must not cost an
// answer, so it swallows its first error until it is closed.
type callLog struct {
	path    string
	file    *os.File
	written int
	rest    tail
	err     error
}

func createLog(path string) *callLog {
	log := &callLog{rest: tail{limit: logTail}}
	if log.err = os.MkdirAll(filepath.Dir(path), 0o700); log.err == nil {
		log.file, log.err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if log.err == nil {
		log.path = path
	}
	return log
}

func (l *callLog) Write(p []byte) (int, error) {
	if l.file != nil && l.err == nil {
		head := min(len(p), logHead-l.written)
		if head > 0 {
			_, l.err = l.file.Write(p[:head])
			l.written += head
		}
		_, _ = l.rest.Write(p[head:])
	}
	return len(p), nil
}

func (l *callLog) Close() error {
	if l.file == nil {
		return l.err
	}
	out := bufio.NewWriter(l.file)
	if l.rest.dropped > 0 {
		fmt.Fprintf(out, "\n[%d bytes left out]\n", l.rest.dropped)
	}
	l.rest.copyTo(out)
	return errors.Join(l.err, out.Flush(), l.file.Close())
}

// openLog saves the attempt's prompt, and returns the log for its output.
func (c *Caller) openLog(a attempt) *callLog {
	if c.options.LogDir == "" {
		return &callLog{}
	}
	base := filepath.Join(c.options.LogDir, fmt.Sprintf("%03d-%s-%s", a.id, a.Role, url.QueryEscape(a.tool.name)))
	prompt := createLog(base + ".prompt")
	_, _ = io.WriteString(prompt, a.Prompt)
	c.closeLog(prompt)
	return createLog(base + ".log")
}

func (c *Caller) closeLog(log *callLog) {
	if err := log.Close(); err != nil {
		c.logFault.Do(func() { c.options.Emit.Warnf("agent output is not being logged: %v", err) })
	}
}
