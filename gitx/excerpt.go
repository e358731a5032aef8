package gitx

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// Excerpt keeps the start and the end of a process's output, where failures show.
type Excerpt struct {
	mu         sync.Mutex
	head, tail []byte
	size       int
	total      int64
}

// NewExcerpt makes an Excerpt of about size bytes.
func NewExcerpt(size int) *Excerpt { return &Excerpt{size: size} }

func (e *Excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += int64(len(p))
	taken := min(len(p), e.size/4-len(e.head))
	e.head = append(e.head, p[:taken]...)
	e.tail = append(e.tail, p[max(taken, len(p)-e.size):]...)
	if len(e.tail) > 2*e.size {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.size:]...)
	}
	return len(p), nil
}

func (e *Excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	tail := e.tail[max(0, len(e.tail)-(e.size-len(e.head))):]
	gap := ""
	if dropped := e.total - int64(len(e.head)+len(tail)); dropped > 0 {
		gap = fmt.Sprintf("\n[... %d bytes left out ...]\n", dropped)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(tail), "\uFFFD")
}

// DiffExcerpt returns about size bytes of the diff between two commits or trees, to show to an agent.
func (r *Repo) DiffExcerpt(ctx context.Context, from, to string, size int) string {
	return r.excerpt(ctx, size, diffTree("--stat", "-p", "-M", from, to))
}

// FileList returns about size bytes that show a commit's layout: its files, or if they are too many its top folder.
func (r *Repo) FileList(ctx context.Context, commit string, size int) string {
	args := []string{"-c", "core.quotePath=false", "ls-tree", "--name-only", "--full-tree"}
	if files := r.excerpt(ctx, size, append(args, "-r", commit)); len(files) <= size {
		return files
	}
	return r.excerpt(ctx, size, append(args, commit))
}

// excerpt is for context that an agent can do without, so a failure only shortens it.
func (r *Repo) excerpt(ctx context.Context, size int, args []string) string {
	output := NewExcerpt(size)
	_, _ = r.exec(ctx, invocation{args: args, stdout: output})
	return output.String()
}
