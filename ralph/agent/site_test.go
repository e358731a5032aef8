package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// step plays one process.
type step func(ctx context.Context, command place.Command) (int, error)

// rig is a Site that plays its steps in turn, and then the last one again.
type rig struct {
	*Caller
	steps    []step
	confined bool
	dir      string

	mu       sync.Mutex
	commands []place.Command
	prompts  []string
	files    map[string]string
	events   []event.Event
}

// newRig puts files that are never run on PATH, and defines the custom agent "mine".
func newRig(tb testing.TB, options Options, steps ...step) *rig {
	tb.Helper()
	r := &rig{steps: steps, confined: true, dir: tb.TempDir(), files: map[string]string{}}
	for _, tool := range builtIn() {
		name := tool.name
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if err := os.WriteFile(filepath.Join(r.dir, name), nil, 0o700); err != nil {
			tb.Fatal(err)
		}
	}
	options.Env = append([]string{"PATH=" + r.dir}, options.Env...)
	options.Custom = map[string]string{"mine": "./agent.sh"}
	options.Emit = func(e event.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, e)
	}
	r.Caller = New(options)
	return r
}

func (r *rig) Run(ctx context.Context, command place.Command) (int, error) {
	prompt, err := io.ReadAll(command.Stdin)
	if err != nil {
		return 0, err
	}
	r.mu.Lock()
	play := r.steps[min(len(r.commands), len(r.steps)-1)]
	r.commands, r.prompts = append(r.commands, command), append(r.prompts, string(prompt))
	r.mu.Unlock()
	return play(ctx, command)
}

func (r *rig) Dir() string    { return r.dir }
func (r *rig) Confined() bool { return r.confined }

func (r *rig) PutFile(_ context.Context, name string, content []byte) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files["/private/"+name] = string(content)
	return "/private/" + name, nil
}

func (r *rig) call(agent string) (Answer, error) {
	return r.Call(context.Background(), r, Request{Role: Task, Agent: agent, Prompt: "Do the work.", Task: "7"})
}

// texts returns the text of each event of a kind.
func (r *rig) texts(kind event.Kind) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var texts []string
	for _, e := range r.events {
		if e.Kind == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

// prints is a process that writes in small pieces, so that lines are split, and exits.
func prints(output string, code int) step {
	return func(_ context.Context, command place.Command) (int, error) {
		for piece := range slices.Chunk([]byte(output), 97) {
			if _, err := command.Stdout.Write(piece); err != nil {
				return 0, err
			}
		}
		return code, nil
	}
}

// hangs is a process that prints and never ends by itself.
func hangs(output string) step {
	return func(ctx context.Context, command place.Command) (int, error) {
		_, _ = prints(output, 0)(ctx, command)
		<-ctx.Done()
		return 0, ctx.Err()
	}
}

// captured returns what a real CLI printed when a scripted model server answered it.
func captured(tb testing.TB, name string) string {
	tb.Helper()
	stream, err := os.ReadFile(filepath.Join("testdata", "streams", name+".jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	return string(stream)
}

func kindOf(err error) FailureKind {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Kind
	}
	if err != nil {
		return FailureKind(err.Error())
	}
	return ""
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s = %#v, want %#v", what, got, want)
	}
}
