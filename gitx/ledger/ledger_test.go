package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

const writers, recordsEach = 6, 6

// TestMain lets this binary stand in for another git-dex that appends.
func TestMain(m *testing.M) {
	name := os.Getenv("LEDGER_TEST_WRITER")
	if name == "" {
		os.Exit(m.Run())
	}
	if err := appendAtOnce(name); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func appendAtOnce(writer string) error {
	repo, err := gitx.Open(context.Background(), ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	book, failures := ledger.Open(repo), make([]error, recordsEach)
	var group sync.WaitGroup
	for i := range recordsEach {
		name := fmt.Sprint(writer, "-", i)
		group.Go(func() { failures[i] = book.Append(context.Background(), name, ledger.Text("notes/"+name, name)) })
	}
	group.Wait()
	return errors.Join(failures...)
}

type fixture struct {
	*ledger.Ledger
	t     *testing.T
	world *rig.World
	dir   string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, initFlags ...string) fixture {
	world, err := rig.NewWorldWithoutBubblewrap(t.TempDir())
	must(t, err)
	for _, pair := range append(world.Env(), "XDG_CONFIG_HOME=") {
		key, value, _ := strings.Cut(pair, "=")
		t.Setenv(key, value)
	}
	f := fixture{t: t, world: world, dir: filepath.Join(world.Home, "repo")}
	_, err = world.Git(world.Home, append([]string{"init", f.dir}, initFlags...)...)
	must(t, err)
	repo, err := gitx.Open(t.Context(), f.dir)
	must(t, err)
	t.Cleanup(repo.Close)
	f.Ledger = ledger.Open(repo)
	return f
}

func (f fixture) git(args ...string) string {
	f.t.Helper()
	out, err := f.world.Git(f.dir, args...)
	must(f.t, err)
	return strings.TrimSpace(out)
}

// expectNotes checks that there are so many notes, each of which holds its own name.
func (f fixture) expectNotes(want int) {
	f.t.Helper()
	view, err := f.View()
	must(f.t, err)
	names, err := view.List("notes")
	if err != nil || len(names) != want {
		f.t.Fatalf("got %d notes (%v), want %d", len(names), err, want)
	}
	for _, name := range names {
		if text, err := view.Text("notes/" + name); text != name+"\n" {
			f.t.Errorf("%s holds %q (%v)", name, text, err)
		}
	}
}

func TestProcessesThatAppendAtOnceLoseNothing(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, "--object-format="+format)
			f.expectNotes(0) // The reader is now running, and has seen no ledger.
			self, err := os.Executable()
			must(t, err)
			var commands []*exec.Cmd
			for writer := range writers {
				command := f.world.Command(f.dir, self)
				command.Env, command.Stderr = append(command.Env, fmt.Sprint("LEDGER_TEST_WRITER=", writer)), os.Stderr
				must(t, command.Start())
				commands = append(commands, command)
			}
			for _, command := range commands {
				if err := command.Wait(); err != nil {
					t.Error(err)
				}
			}
			f.expectNotes(writers * recordsEach)
			if got := f.git("rev-list", "--count", ledger.Ref); got != fmt.Sprint(writers*recordsEach) {
				t.Errorf("the ledger has %s commits, want one an append", got)
			}
			f.git("gc", "--prune=now")
			must(t, f.Append(t.Context(), "After gc", ledger.Text("notes/last", "last")))
			f.expectNotes(writers*recordsEach + 1)
			f.git("fsck", "--strict")
		})
	}
}

func TestContentAndMessagesStayText(t *testing.T) {
	f := newFixture(t)
	content := "done\nreset refs/heads/main\n\x00\xff\r\n"
	must(t, f.Append(t.Context(), "One\n\ndeleteall\ndone", ledger.Record{Path: "a b/é", Content: []byte(content)}))
	view, err := f.View()
	must(t, err)
	if got, err := view.Text("a b/é"); got != content {
		t.Errorf("got %q (%v), want %q", got, err, content)
	}
	for _, path := range []string{"", "/a", "a//b", "../a", ".git/config", "a\nD FORMAT", `"a"`} {
		if f.Append(t.Context(), "Bad", ledger.Text(path, "x")) == nil {
			t.Errorf("%q was taken as a path", path)
		}
	}
}

func TestAppendOutlivesAnInterrupt(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, f.Append(ctx, "Paid for", ledger.Text("notes/one", "one")))
	f.expectNotes(1)
}

func TestAnUnreadableLedgerIsLeftAlone(t *testing.T) {
	for format, want := range map[string]string{"2": "upgrade git-dex", "rubbish": "FORMAT is damaged"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.Append(t.Context(), "First", ledger.Text("notes/one", "one")))
			must(t, f.Append(t.Context(), "Change the format", ledger.Text("FORMAT", format)))
			tip := f.git("rev-parse", ledger.Ref)
			err := f.Append(t.Context(), "Second", ledger.Text("notes/two", "two"))
			if err == nil || !strings.Contains(err.Error(), want) || f.git("rev-parse", ledger.Ref) != tip {
				t.Errorf("got %v, want %q and the same tip", err, want)
			}
		})
	}
}
