package place

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"
)

var errTest = errors.New("the test's own error")

func wantError(w *world, err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Errorf("got error %v, want %v", err, want)
	}
}

func wantNoSurvivors(w *world) {
	w.Helper()
	if left := marked(w.root); left != nil {
		w.Errorf("still running: %q", left)
	}
}

// cancelAtOutput runs script, cancels it when it first prints, and returns all it printed.
func cancelAtOutput(w *world, script string) string {
	ctx, cancel := context.WithCancelCause(w.Context())
	defer cancel(nil)
	var output bytes.Buffer
	w.command.Stdout = writerFunc(func(text []byte) (int, error) {
		cancel(errTest)
		return output.Write(text)
	})
	_, err := w.run(ctx, script)
	wantError(w, err, errTest)
	return output.String()
}

var processBehaviours = map[string]func(*world){
	"exit codes": func(w *world) {
		w.expect("exit 1", 1, "")
		w.expect("kill -KILL $$", 137, "")
		w.expect("kill -INT $$", 130, "")
		w.expect("trap 'exit 7' TERM; kill 0; sleep 60", 7, "")
	},
	"streams": func(w *world) {
		var stdout, stderr bytes.Buffer
		w.command.Stdin, w.command.Stdout, w.command.Stderr = strings.NewReader("in\x00"), &stdout, &stderr
		_, err := w.run(w.Context(), "cat; echo err >/dev/stderr")
		if err != nil || stdout.String() != "in\x00" || stderr.String() != "err\n" {
			w.Errorf("got %q, %q, %v", &stdout, &stderr, err)
		}
	},
	"environment": func(w *world) {
		w.setenv("OLD=1", "GONE=1")
		w.command.Env = []string{"OLD=a b", "GONE"}
		w.expect(`echo "$OLD ${GONE-unset} $PWD $TMPDIR"`, 0, "a b unset "+w.path("work")+" "+w.path("tmp")+"\n")
	},
	"variables that a shell would drop": func(w *world) {
		var output bytes.Buffer
		w.command.Env, w.command.Argv, w.command.Stdout = []string{"a.b:c=1"}, []string{"printenv", "a.b:c"}, &output
		if _, err := w.local().Run(w.Context(), w.command); err != nil || output.String() != "1\n" {
			w.Errorf("got %q, %v", &output, err)
		}
		w.expect(daemons(w.root)+"exit 4", 4, "")
		wantNoSurvivors(w)
	},
	"program lookup": func(w *world) {
		w.write("first/sh", "#!/bin/sh\necho first")
		w.command.PathFirst = []string{w.path("first")}
		w.expect("", 0, "first\n")
		for _, name := range []string{"no-such-program", "./no-such-program"} {
			w.command.Argv = []string{name}
			_, err := w.local().Run(w.Context(), w.command)
			wantError(w, err, exec.ErrNotFound)
		}
	},
	"only the standard files are open": func(w *world) {
		inherited, err := syscall.Open(w.path("checkout/file"), syscall.O_WRONLY, 0)
		must(w, err)
		defer func() { _ = syscall.Close(inherited) }()
		w.expect("exec ls /proc/self/fd", 0, "0\n1\n2\n3\n")
	},
	"devices and sockets": func(w *world) {
		w.denies("cat /dev/tty")
		w.allows(`f=$(mktemp -p /dev/shm); rm $f; PLACE_TEST_ACTOR=pty $SELF; PLACE_TEST_ACTOR=listen $SELF $TMPDIR/s`)
	},
	"descendants end with the command": func(w *world) {
		w.expect(daemons(w.root)+"head -c 300000 /dev/zero", 0, strings.Repeat("\x00", 300000))
		wantNoSurvivors(w)
	},
	"a slow writer gets everything": func(w *world) {
		total := 0
		w.command.Stdout = writerFunc(func(text []byte) (int, error) {
			time.Sleep(20 * time.Millisecond)
			total += len(text)
			return len(text), nil
		})
		if _, err := w.run(w.Context(), "head -c 100000 /dev/zero"); err != nil || total != 100000 {
			w.Errorf("got %d bytes, %v", total, err)
		}
	},
	"unread input": func(w *world) {
		blocked, writer := io.Pipe()
		defer func() { _ = writer.Close() }()
		for _, input := range []io.Reader{bytes.NewReader(make([]byte, 1<<22)), blocked} {
			w.command.Stdin = input
			w.expect("exit 2", 2, "")
		}
	},
	"broken reader and writer": func(w *world) {
		w.command.Stdout = writerFunc(func([]byte) (int, error) { return 0, errTest })
		_, err := w.run(w.Context(), "yes")
		wantError(w, err, errTest)
		w.command.Stdin = iotest.ErrReader(errTest)
		_, err = w.run(w.Context(), "cat")
		wantError(w, err, errTest)
	},
	"cancel asks first": func(w *world) {
		if output := cancelAtOutput(w, "trap 'echo bye; exit' TERM; echo up; while :; do sleep 0.01; done"); output != "up\nbye\n" {
			w.Errorf("got %q", output)
		}
	},
	"cancel then kills": func(w *world) {
		cancelAtOutput(w, daemons(w.root)+"trap '' TERM; echo up; sleep 60")
		wantNoSurvivors(w)
	},
}

var confinedBehaviours = map[string]func(*world){
	"writes": func(w *world) {
		w.command.Access.Writable = append(w.command.Access.Writable, "~/.agent/state")
		w.allows("mkdir a; echo >a/f; mv a/f f; ln f a/g; chmod 0 f; touch $TMPDIR/f ~/.agent/state/f; grep -q mine ~/.profile")
		w.denies("touch ~/new", "echo >~/.profile", "rm ~/.profile", "ln -s $ROOT/checkout/file l; echo >l", "ln ~/.profile h", "mv $ROOT/checkout .")
	},
	"root works on files that it does not own": func(w *world) {
		w.allows(`touch f; if [ $(id -u) = 0 ]; then chown 1:1 f; fi; chmod 600 f; echo >f; rm f`)
	},
	"the working directory is not writable unless listed": func(w *world) {
		w.command.Dir = w.path("home")
		w.denies("touch new")
	},
	"allowed paths": func(w *world) {
		w.write("extra/file", "")
		w.link("home/extra", "extra")
		w.options.Allow = []string{"~/extra", w.path("missing")}
		w.allows("touch ~/extra/new")
	},
	"nothing opens the checkout": func(w *world) {
		w.write("checkout/sub/file", "")
		w.link("planted", "checkout/sub")
		w.options.Allow = []string{w.root, w.path("checkout/sub")}
		w.command.Access.Writable = append(w.command.Access.Writable, w.path("planted"), w.path("checkout"))
		w.setenv("GOTMPDIR="+w.path("checkout/sub"), "GOCACHE="+w.path("checkout/cache"))
		w.denies("touch $ROOT/checkout/new", "touch $ROOT/checkout/sub/new", "mv $ROOT/checkout $ROOT/moved")
		w.allows(`test -z "$GOTMPDIR"; test ! -e $ROOT/checkout/cache; mkdir -p $GOCACHE/x; touch ~/new`)
	},
	"caches on a fresh home": func(w *world) {
		w.write("bin/go", "")
		w.write("bin/cargo", "")
		w.write("home/.config/go/env", "GOMODCACHE="+w.path("modules")+"\n")
		w.allows("touch ~/.cache/go-build/f $ROOT/modules/f ~/go/pkg/sumdb/f ~/.cargo/registry/f ~/.cargo/.package-cache; mkdir -p $COREPACK_HOME")
		w.denies("mkdir ~/.cargo/bin", "touch ~/.cargo/config.toml", "mkdir ~/go/bin", "mkdir ~/.cache/other")
		if exists(w.path("home/.cache/node")) {
			w.Error("a cache was made for a tool that is absent")
		}
	},
	"a bare command has its own directories and no cache": func(w *world) {
		w.write("bin/go", "")
		w.allows("touch ~/.cache/go-build/f")
		w.command.Access.Bare = true
		w.allows("touch f $TMPDIR/f; head -c 1 /dev/urandom >/dev/null")
		w.denies("touch ~/.cache/go-build/g", "touch $ROOT/checkout/new", "mkdir $ROOT-new")
	},
	"a cache never opens programs or the home directory": func(w *world) {
		w.write("cache/bin/tool", "")
		w.write("cache/data/file", "")
		w.setenv("UV_CACHE_DIR="+w.path("cache"), "GOCACHE="+w.path("home"), "PATH=/usr/bin:/bin:"+w.path("cache/bin"))
		w.allows("touch $UV_CACHE_DIR/data/new")
		w.denies("touch $UV_CACHE_DIR/bin/git", "touch ~/new")
	},
	"no capability to mount": func(w *world) {
		w.allows(`test $((0x$(sed -n 's/^CapPrm:\s*//p' /proc/self/status) & ~0x800004fb)) = 0`)
	},
	"the ssh agent's variable": func(w *world) {
		w.setenv("SSH_AUTH_SOCK=" + w.listen("home/agent"))
		w.allows(`test -z "$SSH_AUTH_SOCK"`)
		w.command.Access.Credentials = true
		w.allows(`PLACE_TEST_ACTOR=dial $SELF $SSH_AUTH_SOCK`)
	},
}

var bubblewrapBehaviours = map[string]func(*world){
	"keys are hidden": func(w *world) {
		w.write("dotfiles/gnupg/key", "secret")
		w.write("dotfiles/id", "secret")
		w.write("home/.ssh/known_hosts", "secret")
		w.link("home/.gnupg", "dotfiles/gnupg")
		w.link("home/.ssh/id", "dotfiles/id")
		w.denies("cat ~/.ssh/known_hosts", "cat ~/.gnupg/key", "cat $ROOT/dotfiles/id", "touch ~/.ssh/new",
			"cat "+hostTmp+"/${HOME#/tmp/}/.ssh/known_hosts", "umount ~/.ssh")
		w.options.Allow = []string{"~/.ssh/known_hosts", "~/.gnupg"}
		w.allows("grep -q secret ~/.ssh/known_hosts; grep -q secret ~/.gnupg/key; test ! -e ~/.ssh/id")
		w.command.Access.Credentials = true
		w.allows("grep -q secret ~/.ssh/id")
	},
	"sockets are hidden": func(w *world) {
		sockets := []string{w.listen("home/agent"), w.listen("home/docker"), w.listen("home/run/bus"), w.listen("home/run/gnupg/S.gpg-agent")}
		w.setenv("SSH_AUTH_SOCK="+sockets[0], "DOCKER_HOST=unix://"+sockets[1], "XDG_RUNTIME_DIR="+w.path("home/run"))
		for _, socket := range sockets {
			w.options.Allow = nil
			w.denies("PLACE_TEST_ACTOR=dial $SELF " + socket)
			w.options.Allow = []string{socket}
			w.allows("PLACE_TEST_ACTOR=dial $SELF " + socket)
		}
	},
	"read-only exceptions": func(w *world) {
		w.write("home/.agent/deep/config.toml", "mine")
		w.command.Access = Access{
			Writable: []string{"~/.agent", w.path("work")},
			ReadOnly: []string{"~/.agent/deep/config.toml", "~/.agent/settings.json", "~/.agent/hooks"},
		}
		w.expect("touch ~/.agent/deep/log; cat ~/.agent/settings.json", 0, "{}\n")
		w.denies("echo >~/.agent/deep/config.toml", "mv ~/.agent/deep ~/.agent/old", "rm ~/.agent/settings.json", "touch ~/.agent/hooks/h")
		if left, _ := os.ReadDir(w.path("home/.agent")); len(left) != 1 {
			w.Errorf("left behind: %v", left)
		}
	},
	"private tmp": func(w *world) {
		other := newWorld(w, Off)
		// The script builds the name, so that the entry is not one that the command refers to.
		file := "/tmp/$(echo " + filepath.Base(other.root) + ")/checkout/file"
		w.allows("grep -q mine " + file + "; mkdir $ROOT-new")
		w.denies("echo >" + file)
		if exists(w.root + "-new") {
			w.Error("a write reached the real /tmp")
		}
	},
	"a set-up failure is an error": func(w *world) {
		_, err := bubblewrap("/usr/bin/env").launch(w.Context(), job{Command: Command{Argv: []string{"true"}}}, nil)
		if err == nil || !strings.Contains(err.Error(), "--args") {
			w.Errorf("got %v, want the launcher's complaint", err)
		}
	},
}

func TestBehaviours(t *testing.T) {
	for _, table := range []struct {
		under      []Mechanism
		behaviours map[string]func(*world)
	}{
		{mechanisms, processBehaviours},
		{[]Mechanism{Bubblewrap, Landlock}, confinedBehaviours},
		{[]Mechanism{Bubblewrap}, bubblewrapBehaviours},
	} {
		for _, mechanism := range table.under {
			for name, behaviour := range table.behaviours {
				t.Run(string(mechanism)+"/"+name, func(t *testing.T) {
					// That one opens a file which any concurrent fork would inherit.
					if name != "only the standard files are open" {
						t.Parallel()
					}
					behaviour(newWorld(t, mechanism))
				})
			}
		}
	}
	if os.Geteuid() == 0 {
		t.Run("as an ordinary user", asOrdinaryUser)
	}
}

func asOrdinaryUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Off)
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	// A fork that overlaps the write would make the copy "busy".
	syscall.ForkLock.Lock()
	err = os.WriteFile(w.path("test"), self, 0o755)
	syscall.ForkLock.Unlock()
	must(t, errors.Join(err, os.Chmod(w.root, 0o755)))
	tests := exec.CommandContext(t.Context(), w.path("test"), "-test.run=^TestBehaviours$|^TestNothingOutlives", "-test.parallel=4")
	tests.Dir, tests.Env = "/", []string{}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if output, err := tests.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	for _, mechanism := range mechanisms {
		t.Run(string(mechanism), func(t *testing.T) {
			w := newWorld(t, mechanism)
			killOwner(w, "+up\n", 0, 1)
			killOwner(w, "+up\n", 0, -1)
			for delay := time.Duration(0); delay < 8*time.Millisecond; delay += 500 * time.Microsecond {
				killOwner(w, "+", delay, 1)
			}
		})
	}
}

// killOwner kills an owner, or with a negative sign its group, a while after it has printed until.
func killOwner(w *world, until string, delay time.Duration, sign int) {
	owner := exec.CommandContext(w.Context(), "/proc/self/exe", w.options.Sandbox, daemons(w.root)+"echo up; sleep 60")
	owner.Env, owner.SysProcAttr = []string{"PLACE_TEST_ACTOR=owner"}, &syscall.SysProcAttr{Setpgid: true}
	output, err := owner.StdoutPipe()
	must(w, errors.Join(err, owner.Start()))
	_, err = io.ReadFull(output, make([]byte, len(until)))
	must(w, err)
	if until != "+" && len(marked(w.root)) < 4 {
		w.Error("the daemons are not running")
	}
	time.Sleep(delay)
	must(w, syscall.Kill(sign*owner.Process.Pid, syscall.SIGKILL))
	_ = owner.Wait()
	// One look can miss a process: its command line is empty while it execs.
	for deadline, quiet := time.Now().Add(10*time.Second), 0; quiet < 3; quiet++ {
		time.Sleep(2 * time.Millisecond)
		if left := marked(w.root); left != nil {
			if quiet = -1; time.Now().After(deadline) {
				w.Fatalf("still running: %q", left)
			}
		}
	}
}

func TestChoosingAMechanism(t *testing.T) {
	w := newWorld(t, "auto")
	if got := w.local().Mechanism(); got != Bubblewrap {
		t.Errorf("auto chose %s", got)
	}
	w.write("bin/bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1")
	if local := w.local(); local.Mechanism() != Landlock || !strings.Contains(local.Describe(), "ABI") {
		t.Errorf("with a broken bwrap auto chose %s", local.Describe())
	}
	w.options.Sandbox = string(Bubblewrap)
	_, err := NewLocal(t.Context(), w.options)
	wantError(w, err, ErrNoSandbox)
	for _, part := range []string{"no namespaces", "--sandbox off", "install bubblewrap"} {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("%q does not say %q", err, part)
		}
	}
	if _, err := NewLocal(t.Context(), Options{Sandbox: "of"}); err == nil {
		t.Error("an unknown sandbox was accepted")
	}
}

func TestPlaceholderLastsForItsLastUserAndYieldsToAnEdit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	hold := func() func() {
		release, err := holdPlace(path)
		must(t, err)
		return release
	}
	first, second := hold(), hold()
	first()
	afterFirst := exists(path)
	second()
	afterSecond := exists(path)
	third := hold()
	must(t, os.WriteFile(path, []byte(`{"mine":1}`), 0o600))
	third()
	if got, want := []bool{afterFirst, afterSecond, exists(path)}, []bool{true, false, true}; !slices.Equal(got, want) {
		t.Errorf("existed: %v, want %v", got, want)
	}
}

func BenchmarkLocal(b *testing.B) {
	for _, mechanism := range mechanisms {
		w := newWorld(b, mechanism)
		w.command.Argv = []string{"true"}
		local := w.local()
		b.Run("new/"+string(mechanism), func(b *testing.B) {
			for b.Loop() {
				w.local()
			}
		})
		b.Run("run/"+string(mechanism), func(b *testing.B) {
			for b.Loop() {
				_, err := local.Run(b.Context(), w.command)
				must(b, err)
			}
		})
	}
}
