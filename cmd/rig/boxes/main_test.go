//go:build boxes && linux

package boxes_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

// engine is something that makes boxes. Each has a file, which adds it to engines.
type engine struct {
	// settings are those of dex.box.<name>, as key=value.
	settings []string
	// machines asks the engine itself, not git-dex, what exists there and holds a user's work.
	machines func(t *testing.T) []string
	// permanent machines are not made by git-dex, and so not listed by it.
	permanent bool
	// kill destroys, without warning, the box in which that process runs.
	kill func(t *testing.T, call process)
}

// engines start as root in namespaces of their own, whose end is theirs too. They give the
// world their client. Their boxes hold boxFiles, and their processes must show in /proc.
var engines = map[string]func(t *testing.T, world *rig.World) engine{}

const (
	// chosenVar may name the engines to test, with spaces between them.
	chosenVar = "ENGINES"
	// isolatedVar names the engine in the copies of this program that run the tests.
	isolatedVar = "DEX_TEST_ISOLATED"
)

func TestMain(m *testing.M) {
	var err error
	if os.Getenv(isolatedVar) == "" {
		err = runIsolated()
	} else if err = requireIsolation(); err == nil {
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated runs this program again for each engine, with only a loopback
// network, with private mounts, and in a PID namespace that ends all it started.
func runIsolated() error {
	if os.Getuid() != 0 {
		return errors.New("the engines need root")
	}
	known := slices.Sorted(maps.Keys(engines))
	chosen := strings.Fields(os.Getenv(chosenVar))
	if len(chosen) == 0 {
		chosen = known
	}
	dir, err := os.MkdirTemp("", "boxes")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	world, err := rig.NewWorld(dir, "unshare", "ip", "mount", "umount")
	if err != nil {
		return err
	}
	if _, err := rig.Build(world.Bin); err != nil {
		return err
	}
	for _, name := range chosen {
		if engines[name] == nil {
			return fmt.Errorf("%s names %s, which is none of %v", chosenVar, name, known)
		}
		world.Setenv(isolatedVar, name)
		// The shell stays as process 1, to reap orphans. Sockets need a short TMPDIR.
		tests := world.Command(".", append([]string{
			"unshare", "--net", "--mount", "--pid", "--ipc", "--uts", "--fork", "--kill-child", "--mount-proc", "sh", "-c",
			`ip link set lo up && mount -t tmpfs -o mode=755 tmpfs /run && mkdir /run/t && TMPDIR=/run/t "$@"; exit`, "sh",
		}, os.Args...)...)
		tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
		if failed := tests.Run(); failed != nil {
			err = errors.Join(err, fmt.Errorf("on %s: %w", name, failed))
		}
	}
	return err
}

func requireIsolation() error {
	if os.Getppid() != 1 || rig.OnlyLoopback() != nil {
		return fmt.Errorf("this is no private machine; unset %s, and the tests isolate themselves", isolatedVar)
	}
	return nil
}

// scratch makes a directory that goes with the namespace, whatever is mounted in it by then.
func scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "")
	check(t, err)
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output runs a command of the world, which must succeed.
func output(t *testing.T, world *rig.World, argv ...string) string {
	t.Helper()
	stdout, err := rig.Output(world.Command(world.Home, argv...))
	check(t, err)
	return stdout
}

// systemPath is for the engines' own programs, which call many others.
const systemPath = "/usr/sbin:/usr/bin:/sbin:/bin"

// daemon starts a server in dir, and shows the end of its log if the test fails.
func daemon(t *testing.T, world *rig.World, dir string, argv ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, filepath.Base(argv[0])+".log"))
	check(t, err)
	defer log.Close()
	server := world.Command(dir, argv...)
	server.Env, server.Stdout, server.Stderr = append(server.Env, "PATH="+systemPath), log, log
	check(t, server.Start())
	t.Cleanup(func() {
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s ends:\n%s", log.Name(), said[max(0, len(said)-2000):])
		}
	})
}
