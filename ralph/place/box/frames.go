package box

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
)

// frames reads one stream of the wrapper: the engine's noise, a first record, the command's
// output, a last record, and more noise. A record is the mark and one line.
type frames struct {
	mark   []byte
	output io.Writer
	noise  io.Writer
	// ended is called at the last record, and failed when output refuses a write.
	ended  func(record string)
	failed func(error)

	// guard is shared by a call's two streams, whose output may be one writer.
	guard   *sync.Mutex
	records int
	held    []byte
}

func (f *frames) Write(data []byte) (int, error) {
	f.guard.Lock()
	defer f.guard.Unlock()
	rest := slices.Concat(f.held, data)
	for f.records < 2 {
		start := bytes.Index(rest, f.mark)
		if start < 0 {
			start = len(rest) - overlap(rest, f.mark)
		}
		f.pass(rest[:start])
		record, after, whole := bytes.Cut(rest[start:], []byte("\n"))
		if !whole {
			f.held = bytes.Clone(record)
			return len(data), nil
		}
		if f.records++; f.records == 2 {
			f.ended(string(record[len(f.mark):]))
		}
		rest = after
	}
	f.held = nil
	f.pass(rest)
	return len(data), nil
}

func (f *frames) pass(data []byte) {
	if f.records != 1 {
		_, _ = f.noise.Write(data)
	} else if f.output != nil && len(data) > 0 {
		if _, err := f.output.Write(data); err != nil {
			f.output = nil
			f.failed(err)
		}
	}
}

// detach keeps an engine that is late from writing to the output.
func (f *frames) detach() {
	f.guard.Lock()
	defer f.guard.Unlock()
	f.output = nil
}

// overlap returns how many of the data's last bytes could be the start of the mark.
func overlap(data, mark []byte) int {
	n := min(len(data), len(mark)-1)
	for !bytes.HasSuffix(data, mark[:n]) {
		n--
	}
	return n
}

// tail keeps the end of what is written to it, for an error's message.
type tail struct {
	guard sync.Mutex
	kept  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.guard.Lock()
	defer t.guard.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-2000):]
	return len(data), nil
}

func (t *tail) String() string {
	t.guard.Lock()
	defer t.guard.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
}
