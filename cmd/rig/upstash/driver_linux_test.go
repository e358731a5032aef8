package upstash_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/upstash"
	"git-dex/gitx/config"
	"git-dex/ralph/place/box"
)

var label = box.Label{Owner: "abcdef123456", Slot: 1}

type fixture struct {
	*testing.T
	*upstash.Server
	driver box.Driver
}

func start(t *testing.T, server upstash.Options, settings config.Box) fixture {
	t.Helper()
	world, err := rig.NewWorld(t.TempDir(), "flock", "setsid")
	must(t, err)
	server.Dir, server.Path = t.TempDir(), world.Bin
	server.Shared = []string{world.Bin, "/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"}
	f := fixture{T: t, Server: upstash.Start(server)}
	t.Cleanup(func() { must(t, f.Close()) })
	f.driver, err = newDriver(settings, f.Env()...)
	must(t, err)
	return f
}

func newDriver(settings config.Box, env ...string) (box.Driver, error) {
	settings.Name, settings.Driver, settings.TTL = "far", "upstash", cmp.Or(settings.TTL, time.Hour)
	return box.NewDriver(settings, env)
}

func plain(t *testing.T) fixture { return start(t, upstash.Options{}, config.Box{}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func (f fixture) open() box.Machine {
	f.Helper()
	machine, err := f.driver.Open(f.Context(), label)
	must(f.T, err)
	return machine
}

func (f fixture) wantBoxes(count int) {
	f.Helper()
	if boxes := f.Boxes(); len(boxes) != count {
		f.Fatalf("the service has %+v, want %d boxes", boxes, count)
	}
}

func (f fixture) output(machine box.Machine, script string) string {
	f.Helper()
	var out strings.Builder
	must(f.T, machine.Exec(f.Context(), []string{"sh", "-c", script}, box.Streams{Stdout: &out, Stderr: &out}))
	return out.String()
}

type writerFunc func([]byte)

func (write writerFunc) Write(data []byte) (int, error) {
	write(data)
	return len(data), nil
}

func TestBoxesAreLabelledSeparateAndExpiring(t *testing.T) {
	f := start(t, upstash.Options{Starting: []string{"creating", "creating"}}, config.Box{Image: "golang", Size: "large"})
	first, second := f.open(), f.open()
	if made := f.Boxes()[0]; !made.Ephemeral || made.TTL != 3600 || made.Runtime != "golang" || made.Size != "large" {
		t.Errorf("made %+v", made)
	}
	f.output(first, "touch mine")
	if one, other := f.output(first, "ls"), f.output(second, "ls"); one != "mine\n" || other != "" {
		t.Errorf("the boxes hold %q and %q", one, other)
	}
	if env := f.output(first, "env"); !strings.Contains(env, "HOME=") || strings.Contains(env, upstash.Key) {
		t.Errorf("the box's environment is %s", env)
	}
	must(t, first.Close(t.Context()))
	must(t, first.Close(t.Context()))
	listed, err := f.driver.List(t.Context())
	if want := []box.Instance{{ID: second.ID(), Owner: label.Owner, Created: time.Unix(f.Boxes()[0].Created, 0)}}; !slices.Equal(listed, want) {
		t.Errorf("listed %v, %v; want %v", listed, err, want)
	}
	wantError(t, first.Exec(t.Context(), []string{"true"}, box.Streams{}), first.ID(), "404 (no such box)")
}

func TestAnImageMayBeASnapshot(t *testing.T) {
	f := start(t, upstash.Options{}, config.Box{Image: "snapshot:snap-1"})
	f.open()
	if made := f.Boxes()[0]; made.Snapshot != "snap-1" || made.Runtime != "" || !made.Ephemeral || f.Requests(upstash.Restore) != 1 {
		t.Errorf("made %+v", made)
	}
}

func TestOtherBoxesOfTheAccountAreNotListed(t *testing.T) {
	f := plain(t)
	f.Inject(upstash.List, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		_, _ = io.WriteString(w, `[{"id":"theirs","labels":["prod"]},{"id":"gone","status":"deleted","labels":["git-dex"]},{"id":"ours","labels":["git-dex","owner-a"]}]`)
	})
	if listed, err := f.driver.List(t.Context()); !slices.Equal(listed, []box.Instance{{ID: "ours", Owner: "a"}}) {
		t.Errorf("listed %v, %v", listed, err)
	}
}

func TestLargeBinaryStreams(t *testing.T) {
	machine := plain(t).open()
	sent := make([]byte, 2<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	var stdout, stderr bytes.Buffer
	must(t, machine.Exec(t.Context(), []string{"sh", "-c", "tee copy; cat copy >&2; exit 7"}, box.Streams{Stdin: bytes.NewReader(sent), Stdout: &stdout, Stderr: &stderr}))
	if !bytes.Equal(stdout.Bytes(), sent) || !bytes.Equal(stderr.Bytes(), sent) {
		t.Errorf("sent %d bytes, and got %d and %d that differ", len(sent), stdout.Len(), stderr.Len())
	}
}

type endless struct{ read atomic.Int64 }

func (e *endless) Read(data []byte) (int, error) {
	e.read.Add(int64(len(data)))
	return len(data), nil
}

func TestAStalledReaderStopsTheInput(t *testing.T) {
	machine := plain(t).open()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var input endless
	stall := writerFunc(func([]byte) {
		defer cancel()
		for before := int64(-1); before != input.read.Load(); time.Sleep(200 * time.Millisecond) {
			if before = input.read.Load(); before > 128<<20 {
				t.Error("the input is still read, with no reader for the output")
				return
			}
		}
	})
	if err := machine.Exec(ctx, []string{"cat"}, box.Streams{Stdin: &input, Stdout: stall}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(t, machine.Close(t.Context()))
}

func TestInputThatDoesNotEndWell(t *testing.T) {
	machine := plain(t).open()
	silent, writer := io.Pipe()
	defer writer.Close()
	must(t, machine.Exec(t.Context(), []string{"true"}, box.Streams{Stdin: silent}))
	must(t, machine.Exec(t.Context(), []string{"head", "-c", "1"}, box.Streams{Stdin: &endless{}}))
	wantError(t, machine.Exec(t.Context(), []string{"cat"}, box.Streams{Stdin: iotest.ErrReader(errors.New("bad disk"))}), "bad disk")
}

func TestEveryEndKillsDetachedProcesses(t *testing.T) {
	for end, want := range map[string]string{"cancel": "canceled", "close": "connection was lost"} {
		t.Run(end, func(t *testing.T) {
			f := plain(t)
			machine := f.open()
			// Open from before the command, since the box's files go with it.
			lock, err := os.Create(filepath.Join(f.Root(machine.ID()), "lock"))
			must(t, err)
			defer lock.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			running := writerFunc(func([]byte) {
				if end == "cancel" {
					cancel()
				} else {
					must(t, machine.Close(ctx))
				}
			})
			script := `setsid flock /lock sh -c 'echo held; sleep 600' & wait`
			wantError(t, machine.Exec(ctx, []string{"sh", "-c", script}, box.Streams{Stdout: running}), want)
			for began := time.Now(); syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; time.Sleep(10 * time.Millisecond) {
				if time.Since(began) > time.Minute {
					t.Fatal("the detached process still holds its lock")
				}
			}
		})
	}
}

func TestExpiryIsNamed(t *testing.T) {
	f := start(t, upstash.Options{}, config.Box{TTL: time.Second})
	wantError(t, f.open().Exec(t.Context(), []string{"sleep", "600"}, box.Streams{}), "end of its 1s", "raise dex.box.far.ttl")
	f.wantBoxes(0)
}

func TestPassingFaultsAreRetried(t *testing.T) {
	f := start(t, upstash.Options{Starting: []string{"creating"}}, config.Box{})
	for _, route := range []upstash.Route{upstash.Create, upstash.List, upstash.Get, upstash.Exec, upstash.Delete} {
		f.Inject(route, upstash.Refuse(429, "slow down"), upstash.Refuse(503, ""))
	}
	machine := f.open()
	if out := f.output(machine, "echo ran >>log; cat log"); out != "ran\n" {
		t.Errorf("got %q", out)
	}
	must(t, machine.Close(t.Context()))
	f.wantBoxes(0)
}

func TestABoxWhoseReplyWasLostIsAdopted(t *testing.T) {
	for name, fault := range map[string]upstash.Fault{
		"hang-up": upstash.HangUp,
		"gateway": upstash.Refuse(504, ""),
		"empty":   func(http.ResponseWriter, *http.Request, http.HandlerFunc) {},
	} {
		t.Run(name, func(t *testing.T) {
			f := plain(t)
			f.Inject(upstash.Create, upstash.Afterwards(fault))
			machine := f.open()
			f.wantBoxes(1)
			must(t, machine.Close(t.Context()))
			f.wantBoxes(0)
		})
	}
}

func TestABoxThatIsListedLateIsDeletedWithItsTwin(t *testing.T) {
	f := plain(t)
	f.Inject(upstash.Create, upstash.Afterwards(upstash.Refuse(504, "")))
	f.Inject(upstash.List, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { _, _ = io.WriteString(w, "[]") })
	machine := f.open()
	f.wantBoxes(2)
	must(t, machine.Close(t.Context()))
	f.wantBoxes(0)
}

func TestAFailedOpenLeavesNoBox(t *testing.T) {
	t.Run("interrupt", func(t *testing.T) {
		f := plain(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.Inject(upstash.Create, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			cancel()
			serve(w, r)
		})
		_, err := f.driver.Open(ctx, label)
		wantError(t, err, "canceled")
		f.wantBoxes(0)
	})
	t.Run("no start", func(t *testing.T) {
		f := start(t, upstash.Options{Starting: []string{"creating", "error"}}, config.Box{})
		_, err := f.driver.Open(t.Context(), label)
		wantError(t, err, "did not start")
		f.wantBoxes(0)
	})
	t.Run("outage", func(t *testing.T) {
		f := plain(t)
		f.Inject(upstash.Create, upstash.Afterwards(upstash.Refuse(500, "down")))
		f.Inject(upstash.List, slices.Repeat([]upstash.Fault{upstash.Refuse(500, "down")}, 5)...)
		_, err := f.driver.Open(t.Context(), label)
		wantError(t, err, "500 (down): try again later")
		f.wantBoxes(0)
	})
}

func TestABoxThatCannotBeAccountedForIsReported(t *testing.T) {
	f := plain(t)
	f.Inject(upstash.Create, upstash.Afterwards(upstash.Refuse(500, "down")))
	f.Inject(upstash.List, slices.Repeat([]upstash.Fault{upstash.Refuse(500, "down")}, 20)...)
	_, err := f.driver.Open(t.Context(), label)
	wantError(t, err, "may be left", "git dex box prune")
	f.wantBoxes(1)
}

func TestTheLimitOfBoxes(t *testing.T) {
	f := start(t, upstash.Options{Limit: 1}, config.Box{})
	f.open()
	_, err := f.driver.Open(t.Context(), label)
	wantError(t, err, "allows 1 boxes", "lower --jobs")
	if got := f.Requests(upstash.Create); got != 2 {
		t.Errorf("%d requests for two boxes", got)
	}
}

func TestTheKeyGoesNowhereElse(t *testing.T) {
	f := plain(t)
	wrong, err := newDriver(config.Box{}, "UPSTASH_BOX_BASE_URL="+f.URL+"/", "UPSTASH_BOX_API_KEY= box_wrong\r\n")
	must(t, err)
	_, err = wrong.Open(t.Context(), label)
	wantError(t, err, "401 (invalid API key [key])", "UPSTASH_BOX_API_KEY")
	if got := f.Requests(upstash.Create); got != 1 {
		t.Errorf("a wrong key was sent %d times", got)
	}

	machine := f.open()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	redirect := func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	}
	f.Inject(upstash.Exec, redirect)
	f.Inject(upstash.Delete, redirect)
	wantError(t, machine.Exec(t.Context(), []string{"true"}, box.Streams{}), "307")
	wantError(t, machine.Close(t.Context()), "307")
}

func TestUnusableSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	for _, c := range []struct {
		key, url string
		settings config.Box
		want     string
	}{
		{"", "http://127.0.0.1", config.Box{}, "is not set"},
		{"“k”", "http://127.0.0.1", config.Box{}, "export the key alone"},
		{"k", "http://box.invalid", config.Box{}, "https://"},
		{"k", "", config.Box{URL: "box.invalid"}, "https://"},
		{"k", "http://127.0.0.1", config.Box{TTL: 73 * time.Hour}, "72h"},
		{"k", "http://127.0.0.1", config.Box{Forward: []string{"UPSTASH_BOX_API_KEY"}}, "take it out of dex.box.far.forward"},
	} {
		_, err := newDriver(c.settings, "UPSTASH_BOX_BASE_URL="+c.url, "UPSTASH_BOX_API_KEY="+c.key)
		wantError(t, err, c.want)
	}
}
