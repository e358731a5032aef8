package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

const (
	// maxLine bounds a line that cannot hold the answer.
	maxLine = 256 << 10
	// maxAnswerLine leaves room for the largest plan, escaped as JSON.
	maxAnswerLine = 8 << 20
)

// lineWriter cuts a stream at line ends, holding at most one bounded line.
type lineWriter struct {
	// whole receives one or more lines, which it must not keep.
	whole func(lines []byte)
	// limit says how long a line that starts with head may be: at least maxLine.
	limit func(head []byte) int
	// overlong receives the start of a line that was longer.
	overlong func(head []byte)

	partial  []byte
	skipping bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, maxLine/4) {
		first := bytes.IndexByte(chunk, '\n') + 1
		if first == 0 {
			w.hold(chunk)
			continue
		}
		w.hold(chunk[:first])
		w.flush()
		last := bytes.LastIndexByte(chunk, '\n') + 1
		w.whole(chunk[first:last])
		w.hold(chunk[last:])
	}
	return len(p), nil
}

func (w *lineWriter) hold(p []byte) {
	if size := len(w.partial) + len(p); !w.skipping && size > maxLine {
		w.skipping = size > w.limit(w.partial[:maxLine/2])
	}
	if !w.skipping {
		if size := len(w.partial) + len(p); size > max(cap(w.partial), maxLine) {
			// Growing by small steps would leave several times a long answer as garbage.
			w.partial = append(make([]byte, 0, min(4*size, maxAnswerLine)), w.partial...)
		}
		w.partial = append(w.partial, p...)
	}
}

func (w *lineWriter) flush() {
	if w.skipping {
		w.overlong(w.partial)
	} else {
		w.whole(w.partial)
	}
	w.partial, w.skipping = w.partial[:0], false
}

// jsonStream listens to a CLI that prints one JSON event a line.
type jsonStream struct{ lineWriter }

func (s *jsonStream) end(int) { s.flush() }

// worth is what the start of a line says about the rest.
type worth int

const (
	noise    worth = iota // never decoded, since a tool's output is most of a stream
	progress              // decoded up to maxLine
	decisive              // may hold the answer; decoded up to maxAnswerLine
)

// readEvents decodes into an E each line that weigh finds worth it, and hands it on.
func readEvents[E any](r *report, weigh func(head []byte) worth, handle func(*E)) listener {
	worthOf := func(line []byte) worth {
		if line[0] != '{' {
			return noise
		}
		return weigh(line[:min(len(line), 120)])
	}
	return &jsonStream{lineWriter{
		whole: func(lines []byte) {
			for line := range bytes.Lines(lines) {
				if worthOf(line) == noise {
					continue
				}
				// A field of another type, in an event that E does not describe, spoils only itself.
				var decoded E
				err := json.Unmarshal(line, &decoded)
				if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err == nil || mistyped {
					handle(&decoded)
				}
			}
		},
		limit: func(head []byte) int {
			if worthOf(head) == decisive {
				return maxAnswerLine
			}
			return maxLine
		},
		overlong: func(head []byte) {
			if worthOf(head) == decisive {
				r.overflow()
			}
		},
	}}
}

// toolInput holds the arguments that say most about a tool call, as the CLIs name them.
type toolInput struct {
	Command   string
	SnakePath string `json:"file_path"`
	FilePath  string
	Pattern   string
	Path      string
	URL       string
}

func (t toolInput) String() string {
	return cmp.Or(t.Command, t.SnakePath, t.FilePath, t.Pattern, t.Path, t.URL)
}
