package box

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

// quiet is how long a pipe may be silent after its program has ended. A daemon that the program left may hold it for ever.
const quiet = 500 * time.Millisecond

// relay copies a program's output. Unlike exec.Cmd's WaitDelay, it gives a slow reader all that was written.
type relay struct {
	inlet, outlet *os.File
	ending        atomic.Bool
	done          chan struct{}
}

// newRelay takes nil for output that nobody wants. A file needs no copying, and so outlasts this process.
func newRelay(to io.Writer) (*relay, error) {
	if file, isFile := to.(*os.File); isFile {
		return &relay{inlet: file}, nil
	}
	outlet, inlet, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	r := &relay{inlet: inlet, outlet: outlet, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer func() { _ = outlet.Close() }()
		_, _ = io.Copy(to, r)
	}()
	return r, nil
}

func (r *relay) Read(buffer []byte) (int, error) {
	if r.ending.Load() {
		_ = r.outlet.SetReadDeadline(time.Now().Add(quiet))
	}
	return r.outlet.Read(buffer)
}

// finish waits for the rest of the output of a program that has ended.
func (r *relay) finish() {
	if r.outlet == nil {
		return
	}
	_ = r.inlet.Close()
	r.ending.Store(true)
	_ = r.outlet.SetReadDeadline(time.Now().Add(quiet))
	<-r.done
}
