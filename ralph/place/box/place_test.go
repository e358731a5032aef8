//go:build linux

package box

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"git-dex/gitx/config"
	"git-dex/ralph/place"
)

// shellBox is a box whose machines are directories, and whose commands run in a plain shell with an empty environment.
type shellBox struct {
	*Box
	t   *testing.T
	dir string
}

func shellSettings(dir, path string) config.Box {
	return config.Box{
		Name: "shell", TTL: time.Hour, Forward: []string{"TOKEN", "UNSET"},
		Open: "mkdir -p " + dir + "/machines/{id}", Close: "rm -r " + dir + "/machines/{id}", List: "find " + dir + " -maxdepth 2",
		Exec: "env -i HOME=" + dir + "/machines/{id} TMPDIR=" + dir + " PATH=" + path,
	}
}

func shellOptions(dir string) Options {
	return Options{Env: []string{"PATH=/usr/bin:/bin", "TOKEN=it's a\nsecret", "PRIVATE=kept here"}, StateHome: filepath.Join(dir, "state")}
}

func newShellBox(t *testing.T, path string, change func(*config.Box)) shellBox {
	t.Helper()
	dir := t.TempDir()
	settings := shellSettings(dir, path)
	if change != nil {
		change(&settings)
	}
	b, err := New(settings, shellOptions(dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(t.Context()); err != nil {
			t.Error(err)
		}
	})
	return shellBox{b, t, dir}
}

// inEachShell runs a test with the system's tools, with bash as sh, and with busybox alone.
func inEachShell(t *testing.T, test func(*testing.T, *Place)) {
	for _, shell := range []string{"dash", "bash", "busybox"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			program, err := exec.LookPath(shell)
			if err != nil {
				t.Fatal(err)
			}
			bin, names := t.TempDir(), "sh"
			path := bin + ":/usr/bin:/bin"
			if shell == "busybox" {
				path, names = bin, "sh cat head wc mkdir rm grep sleep setsid env"
			}
			for name := range strings.FieldsSeq(names) {
				if err := os.Symlink(program, filepath.Join(bin, name)); err != nil {
					t.Fatal(err)
				}
			}
			test(t, newShellBox(t, path, nil).Place(1, "one"))
		})
	}
}

func sh(script string) place.Command { return place.Command{Argv: []string{"sh", "-c", script}} }

func mustPrint(t *testing.T, p *Place, command place.Command) string {
	t.Helper()
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	if code, err := p.Run(t.Context(), command); code != 0 || err != nil {
		t.Fatalf("code %d, error %v, output %s", code, err, &output)
	}
	return output.String()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

func isRunning(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// spawn leaves a child, a daemon and one with no environment, all deaf to TERM, and then prints their ids.
const spawn = `trap '' TERM; sleep 600 & a=$!; setsid sleep 600 & b=$!; env -i /bin/sleep 600 & echo $a $b $!; `

func awaitEnd(t *testing.T, pids string) {
	t.Helper()
	if len(strings.Fields(pids)) != 3 {
		t.Fatalf("expected three ids, got %q", pids)
	}
	for pid := range strings.FieldsSeq(pids) {
		eventually(t, pid+" ended", func() bool { return !isRunning(pid) })
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestBytesAndExitCodesComeThrough(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		for i, size := range []int{0, 1, 5000, inMemory, inMemory + 70001} {
			data := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(data)
			var stdout, stderr bytes.Buffer
			want := []int{0, 1, 7, 127, 255}[i]
			command := sh(fmt.Sprintf(`cat; printf 'said\036' >&2; exit %d`, want))
			command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(data), &stdout, &stderr
			code, err := p.Run(t.Context(), command)
			if code != want || err != nil || !bytes.Equal(stdout.Bytes(), data) || stderr.String() != "said\x1e" {
				t.Errorf("%d bytes: code %d, error %v, %d bytes back, stderr %q", size, code, err, stdout.Len(), &stderr)
			}
		}
		for script, want := range map[string]int{"kill -INT $$": 130, "kill -KILL $$": 137, "kill 0": 143} {
			var stderr bytes.Buffer
			command := sh(script)
			command.Stderr = &stderr
			if code, err := p.Run(t.Context(), command); code != want || err != nil || stderr.Len() > 0 {
				t.Errorf("%s: code %d, error %v, stderr %q", script, code, err, &stderr)
			}
		}
	})
}

func TestTextStaysText(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		root, err := p.Root(t.Context())
		if err != nil || !filepath.IsAbs(root) {
			t.Fatal(root, err)
		}
		odd := "a 'b' \"c\" $(exit) `x` \\n \n\t* é \xff\x01\x81\n"
		dir := filepath.Join(root, odd+"x")
		got := mustPrint(t, p, place.Command{
			Argv: []string{"sh", "-c", `printf '%s|' "$1" "$2" "$ODD" "$PWD" "$TMPDIR" "${HOME-none}" "${PATH%%:*}"`, "sh", odd, ""},
			Dir:  dir, Temp: dir, Env: []string{"ODD=" + odd, "HOME"}, PathFirst: []string{"/first one"},
		})
		if want := strings.Join([]string{odd, "", odd, dir, dir, "none", "/first one", ""}, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestOnlyNamedVariablesAreForwarded(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		env := mustPrint(t, p, place.Command{Argv: []string{"env"}})
		if !strings.Contains(env, "TOKEN=it's a\nsecret\n") || strings.Contains(env, "PRIVATE") || strings.Contains(env, "UNSET") || strings.Contains(env, "dex_") {
			t.Errorf("the environment is %s", env)
		}
		if lines := mustPrint(t, p, sh("cat /proc/$$/cmdline /proc/$PPID/cmdline")); strings.Contains(lines, "secret") || !strings.Contains(lines, bootstrap) {
			t.Errorf("the command lines are %q", lines)
		}
	})
}

func TestWhatCannotStartIsAnError(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		for _, program := range []string{"no-such-program", "./none"} {
			if _, err := p.Run(t.Context(), place.Command{Argv: []string{program}}); !errors.Is(err, exec.ErrNotFound) {
				t.Errorf("%s: %v", program, err)
			}
		}
		if _, err := p.Run(t.Context(), place.Command{Argv: []string{"sh"}, Dir: "/no/such/dir"}); !errors.Is(err, fs.ErrNotExist) {
			t.Error(err)
		}
	})
}

func TestNothingOutlivesACall(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		awaitEnd(t, mustPrint(t, p, sh(spawn)))

		ctx, cancel := context.WithCancel(t.Context())
		var pids string
		command := sh(spawn + "wait")
		command.Stdout = writerFunc(func(data []byte) (int, error) {
			pids += string(data)
			cancel()
			return len(data), nil
		})
		if _, err := p.Run(ctx, command); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		awaitEnd(t, pids)

		var output bytes.Buffer
		command = sh(spawn + "kill -KILL $PPID; wait")
		command.Stdout = &output
		if _, err := p.Run(t.Context(), command); !errors.Is(err, ErrLost) {
			t.Error(err)
		}
		awaitEnd(t, output.String())
	})
}

func TestALostMachineGivesNoExitCodeAndIsReplaced(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *Place) {
		for _, script := range []string{`kill -KILL $PPID`, `kill -TERM $PPID $$`, `rm -r "$HOME"`} {
			mustPrint(t, p, sh(": >old"))
			lost := p.ID()
			if code, err := p.Run(t.Context(), sh(script)); !errors.Is(err, ErrLost) {
				t.Errorf("%s: code %d, error %v", script, code, err)
			}
			if err := p.Close(t.Context()); err != nil {
				t.Fatal(err)
			}
			if mustPrint(t, p, sh("[ ! -e old ]")); p.ID() == lost {
				t.Errorf("%s is still in use", lost)
			}
		}
	})
}

func TestAnEnginesOwnWordsAndCodesAreIgnored(t *testing.T) {
	p := newShellBox(t, "/usr/bin:/bin", func(s *config.Box) {
		s.Exec = `sh -c 'echo Welcome; echo Warning >&2; "$@"; echo Bye; exit 9' engine ` + s.Exec + " sh -c {command}"
	}).Place(1, "one")
	if got := mustPrint(t, p, sh("printf mine")); got != "mine" {
		t.Errorf("got %q", got)
	}
	p = newShellBox(t, "", func(s *config.Box) { s.Exec = `sh -c 'echo no route >&2'` }).Place(1, "one")
	if _, err := p.Run(t.Context(), sh("true")); !errors.Is(err, ErrLost) || !strings.Contains(err.Error(), "no route") {
		t.Error(err)
	}
	p = newShellBox(t, "", func(s *config.Box) { s.Exec = "no-such-engine" }).Place(1, "one")
	if _, err := p.Run(t.Context(), sh("true")); errors.Is(err, ErrLost) || !strings.Contains(fmt.Sprint(err), "install it") {
		t.Error(err)
	}
}

func TestSetUpRunsOnceForEachMachine(t *testing.T) {
	log, home := filepath.Join(t.TempDir(), "log"), t.TempDir()
	count := func(change func(*config.Box)) int {
		b := newShellBox(t, "/usr/bin:/bin", func(s *config.Box) {
			s.Setup = []string{`[ -n "$TOKEN" ] && printf x >>` + log}
			change(s)
		})
		var users sync.WaitGroup
		for slot := range 3 {
			users.Go(func() {
				if _, err := b.Place(slot+1, fmt.Sprint(slot)).Root(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		users.Wait()
		runs, _ := os.ReadFile(log)
		return len(runs)
	}
	oneHost := func(s *config.Box) { s.Open, s.Dir = "", home }
	if got := [3]int{count(oneHost), count(oneHost), count(func(*config.Box) {})}; got != [3]int{1, 1, 4} {
		t.Errorf("set-up had run %v times", got)
	}
}

func TestAFailedSetUpLeavesNoMachine(t *testing.T) {
	b := newShellBox(t, "/usr/bin:/bin", func(s *config.Box) { s.Setup = []string{`echo "refused $TOKEN"; exit 4`} })
	_, err := b.Place(1, "one").Root(t.Context())
	if err == nil || errors.Is(err, ErrLost) || !strings.Contains(err.Error(), "exit code 4: refused $TOKEN") {
		t.Error(err)
	}
	if left, err := b.driver.List(t.Context()); len(left) > 0 || err != nil {
		t.Error(left, err)
	}
}
