//go:build unix

package place

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// pipes connects a process to readers and writers. Unlike os/exec it neither
// waits for the last holder of a pipe nor drops output that a slow writer has
// yet to take.
type pipes struct {
	// fail ends the command when a reader or a writer breaks.
	fail func(error)
	// err is the first failure to make a pipe.
	err                     error
	theirs, inputs, outputs []*os.File
	copying                 sync.WaitGroup
}

func (p *pipes) inward() (theirs, ours *os.File) {
	theirs, ours, err := os.Pipe()
	p.err = cmp.Or(p.err, err)
	p.theirs, p.inputs = append(p.theirs, theirs), append(p.inputs, ours)
	return theirs, ours
}

func (p *pipes) null() *os.File {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	p.err = cmp.Or(p.err, err)
	p.theirs = append(p.theirs, null)
	return null
}

func (p *pipes) input(from io.Reader) *os.File {
	if from == nil {
		return p.null()
	}
	theirs, ours := p.inward()
	// Nothing waits for this copy, since the reader may block for ever.
	go func() {
		_, err := io.Copy(ours, from)
		if err != nil && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrClosed) {
			p.fail(fmt.Errorf("read the command's input: %w", err))
		}
		_ = ours.Close()
	}()
	return theirs
}

func (p *pipes) output(to io.Writer) *os.File {
	if to == nil {
		return p.null()
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return nil
	}
	p.theirs, p.outputs = append(p.theirs, theirs), append(p.outputs, ours)
	p.copying.Go(func() {
		if _, err := io.Copy(to, drainer{ours}); err != nil {
			p.fail(fmt.Errorf("write the command's output: %w", err))
		}
		_ = ours.Close()
	})
	return theirs
}

// handOver closes this process's copies of the ends that the command holds.
func (p *pipes) handOver() { closeAll(p.theirs) }

// finish delivers the output that is left once the command has ended.
func (p *pipes) finish() {
	closeAll(p.inputs)
	for _, pipe := range p.outputs {
		_ = pipe.SetReadDeadline(time.Now())
	}
	p.copying.Wait()
}

// drainer reads a pipe. Past the pipe's deadline it takes what is there, and ends.
type drainer struct{ pipe *os.File }

func (d drainer) Read(buffer []byte) (int, error) {
	n, err := d.pipe.Read(buffer)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	raw, err := d.pipe.SyscallConn()
	if err != nil {
		return 0, err
	}
	if err := raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) }); err != nil || n <= 0 {
		return 0, cmp.Or(err, io.EOF)
	}
	return n, nil
}

func sameWriter(a, b io.Writer) bool {
	return reflect.ValueOf(a).Comparable() && a == b
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
