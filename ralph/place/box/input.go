package box

import (
	"bytes"
	"context"
	"io"
	"os"
)

// inMemory is the most input that is not put in a file.
const inMemory = 1 << 20

// input is all of a command's standard input. Its size goes ahead of it, since the end of the stream means "cancel".
type input struct {
	io.Reader
	size int64
	file *os.File
}

func readInput(ctx context.Context, source io.Reader) (input, error) {
	if source == nil {
		source = &bytes.Buffer{}
	}
	type result struct {
		input
		err error
	}
	done := make(chan result)
	go func() {
		in, err := spool(source)
		select {
		case done <- result{in, err}:
		case <-ctx.Done():
			in.discard()
		}
	}()
	select {
	case r := <-done:
		return r.input, r.err
	case <-ctx.Done():
		return input{}, context.Cause(ctx)
	}
}

func spool(source io.Reader) (input, error) {
	start, err := io.ReadAll(io.LimitReader(source, inMemory))
	in := input{Reader: bytes.NewReader(start), size: int64(len(start))}
	if err != nil || in.size < inMemory {
		return in, err
	}
	if in.file, err = os.CreateTemp("", "dex-input-"); err != nil {
		return in, err
	}
	// Without its name, the file cannot outlive a killed process. Windows refuses this until it is closed.
	_ = os.Remove(in.file.Name())
	more, err := io.Copy(in.file, source)
	in.Reader, in.size = io.MultiReader(in.Reader, io.NewSectionReader(in.file, 0, more)), in.size+more
	return in, err
}

func (in input) discard() {
	if in.file != nil {
		_, _ = in.file.Close(), os.Remove(in.file.Name())
	}
}
