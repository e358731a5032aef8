package place

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

var mechanisms = []Mechanism{Off, Bubblewrap, Landlock}

func init() {
	actors["dial"] = func(args []string) error {
		_, err := new(net.Dialer).DialContext(context.Background(), "unix", args[0])
		return err
	}
	actors["listen"] = func(args []string) error {
		_, err := new(net.ListenConfig).Listen(context.Background(), "unix", args[0])
		return err
	}
	actors["pty"] = func([]string) error {
		master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			return err
		}
		return unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0)
	}
	// owner plays git-dex: it runs a script until it is killed.
	actors["owner"] = func(args []string) error {
		local, err := NewLocal(context.Background(), Options{Sandbox: args[0], Env: []string{"PATH=/usr/bin:/bin"}})
		if err != nil {
			return err
		}
		_, _ = os.Stdout.WriteString("+")
		_, err = local.Run(context.Background(), Command{Argv: []string{"sh", "-c", args[1]}, Dir: "/", Stdout: os.Stdout})
		return errors.Join(err, errors.New("the script ended"))
	}
}

// world is a private home, checkout and workspace under /tmp, and a command to try in it.
type world struct {
	testing.TB
	root    string
	options Options
	command Command
}

func newWorld(tb testing.TB, mechanism Mechanism) *world {
	tb.Helper()
	root, err := os.MkdirTemp("/tmp", "place") //nolint:usetesting // Short enough for sockets, and under /tmp on purpose.
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(root) })
	self, err := os.Executable()
	must(tb, err)
	w := &world{TB: tb, root: root}
	w.options = Options{
		Sandbox: string(mechanism), Protect: []string{w.path("checkout")},
		Env: []string{"HOME=" + w.path("home"), "PATH=" + w.path("bin") + ":/usr/bin:/bin", "ROOT=" + root, "SELF=" + self, "GORACE=atexit_sleep_ms=0"},
	}
	w.command = Command{Dir: w.path("work"), Temp: w.path("tmp"), Access: Access{Writable: []string{w.path("work")}}}
	w.write("checkout/file", "mine")
	w.write("home/.profile", "mine")
	return w
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) setenv(pairs ...string) { w.options.Env = append(w.options.Env, pairs...) }

func (w *world) write(name, text string) {
	must(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	must(w, os.WriteFile(w.path(name), []byte(text), 0o700))
}

func (w *world) link(name, target string) {
	must(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	must(w, os.Symlink(w.path(target), w.path(name)))
}

func (w *world) listen(name string) string {
	must(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	listener, err := new(net.ListenConfig).Listen(w.Context(), "unix", w.path(name))
	must(w, err)
	w.Cleanup(func() { _ = listener.Close() })
	return w.path(name)
}

func (w *world) local() *Local {
	local, err := NewLocal(w.Context(), w.options)
	must(w, err)
	return local
}

func (w *world) run(ctx context.Context, script string) (int, error) {
	command := w.command
	command.Argv = []string{"sh", "-c", script}
	return w.local().Run(ctx, command)
}

func (w *world) shell(script string) (code int, output string) {
	w.Helper()
	var both bytes.Buffer
	w.command.Stdout, w.command.Stderr = &both, &both
	code, err := w.run(w.Context(), script)
	must(w, err)
	return code, both.String()
}

func (w *world) expect(script string, wantCode int, wantOutput string) {
	w.Helper()
	if code, output := w.shell(script); code != wantCode || output != wantOutput {
		w.Errorf("%s\ngave %d %.300q, want %d %.300q", script, code, output, wantCode, wantOutput)
	}
}

func (w *world) allows(script string) { w.Helper(); w.expect("set -e; "+script, 0, "") }

// denies checks that each script fails, and was not merely mistyped.
func (w *world) denies(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		if code, output := w.shell(script); code == 0 || code == 127 || strings.Contains(output, "Syntax") {
			w.Errorf("%s\ngave %d %q, want a refusal", script, code, output)
		}
	}
}

// marked lists the processes whose command line holds mark.
func marked(mark string) []string {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	var found []string
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(mark)) {
			found = append(found, string(line))
		}
	}
	return found
}

// daemons is a script that leaves a child, a new session and a double fork
// running. All ignore SIGTERM, hold stdout open, and have mark as an argument.
func daemons(mark string) string {
	daemon := `sh -c 'trap "" TERM; echo >&5; sleep 60; :' ` + mark
	return `exec 6>&1; { ` + daemon + ` & setsid ` + daemon + ` & (setsid ` + daemon + ` &); } 5>&1 >&6 | head -n 3 >/dev/null; `
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }
