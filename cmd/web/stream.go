package web

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"git-dex/gitx"
	"git-dex/ralph"
)

const (
	eventStream = "text/event-stream"
	pollEvery   = 40 * time.Millisecond
	// A client that takes nothing for this long is dropped. It can resume.
	writeLimit = 30 * time.Second
	// heartbeat keeps a client's own idle limit from ending a quiet stream.
	heartbeat = 15 * time.Second
)

// stream writes server-sent events. After a failure it writes nothing.
type stream struct {
	w       http.ResponseWriter
	control *http.ResponseController
	last    time.Time
	pending bool
	err     error
}

func openStream(w http.ResponseWriter) *stream {
	w.Header().Set("Content-Type", eventStream)
	out := &stream{w: w, control: http.NewResponseController(w)}
	out.send("retry: 1000\n\n")
	return out
}

func (out *stream) send(format string, args ...any) {
	if out.err == nil {
		out.last, out.pending = time.Now(), true
		_ = out.control.SetWriteDeadline(out.last.Add(writeLimit))
		_, out.err = fmt.Fprintf(out.w, format, args...)
	}
}

// flush reports whether the client is still there.
func (out *stream) flush() bool {
	if time.Since(out.last) > heartbeat {
		out.send(":\n\n")
	}
	if out.pending && out.err == nil {
		out.pending, out.err = false, out.control.Flush()
	}
	return out.err == nil
}

// pause waits for the next look, and reports whether there should be one.
func (s *Server) pause(r *http.Request) bool {
	select {
	case <-time.After(pollEvery):
		return true
	case <-r.Context().Done():
	case <-s.closing:
	}
	return false
}

func (s *Server) streamRuns(w http.ResponseWriter, r *http.Request) error {
	runs, err := s.encodedRuns()
	if err != nil {
		return err
	}
	out := openStream(w)
	for sent := []byte(nil); err == nil; runs, err = s.encodedRuns() {
		if !bytes.Equal(runs, sent) {
			out.send("data: %s\n\n", runs)
			sent = runs
		}
		if !out.flush() || !s.pause(r) {
			break
		}
	}
	return nil // The client hears of a failure when it connects again.
}

func (s *Server) streamRun(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if live, _ := s.standing(id); !live {
		if _, err := s.view(id); err != nil {
			return err
		}
	}
	var position int64
	if last := r.Header.Get("Last-Event-ID"); last != "" {
		var err error
		if position, err = strconv.ParseInt(last, 10, 64); err != nil || !endsLine(s.logOf(id), position) {
			return gitx.Usagef("Last-Event-ID is %q, which is no event of this run; send the id of the last one received, or none", last)
		}
	}
	return s.follow(w, r, id, position)
}

func (s *Server) logOf(id string) string { return filepath.Join(s.reader.RunDir(id), ralph.EventsFile) }

func endsLine(path string, position int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return position == 0
	}
	defer file.Close()
	var before [1]byte
	_, _ = file.ReadAt(before[:], position-1)
	return position == 0 || before[0] == '\n'
}

// follow streams a run's log from a position until the run ends. The run knows nothing of it, and so never waits for it.
func (s *Server) follow(w http.ResponseWriter, r *http.Request, id string, position int64) error {
	out := openStream(w)
	sendRun := func(name string) {
		if view, err := s.view(id); err == nil && (name == "end" || view.Waiting != nil) {
			data, _ := encode(view)
			out.send("event: %s\ndata: %s\n\n", name, data)
		}
	}
	var announced *waiting
	for more := true; ; more = s.pause(r) {
		// Asked first, so that all that was logged before the answer is sent before it.
		live, question := s.standing(id)
		position = out.sendLog(s.logOf(id), position)
		if !live {
			sendRun("end")
		} else if question != nil && question != announced {
			sendRun("waiting")
			announced = question
		}
		if !out.flush() || !live || !more {
			return nil
		}
	}
}

// sendLog sends the whole lines after a position, each with the position of its end as its id, and returns the last.
func (out *stream) sendLog(path string, position int64) int64 {
	if info, err := os.Stat(path); err != nil || info.Size() <= position {
		return position
	}
	file, err := os.Open(path)
	if err != nil {
		return position
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, position, math.MaxInt64-position)); out.err == nil; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		position += int64(len(line))
		out.send("id: %d\ndata: %s\n", position, line)
	}
	return position
}
