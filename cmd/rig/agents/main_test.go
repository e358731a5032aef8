//go:build agents && linux

// Package agents_test drives real coding CLIs, through git-dex, against the
// scripted model of package model. `make test-agents` installs them and runs it.
package agents_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/ralph/place"
)

// isolatedVar is set in the copies of this program that run the tests.
const isolatedVar = "DEX_TEST_ISOLATED"

// cliTools is what the CLIs need on PATH, beyond what every world has.
var cliTools = []string{"bash", "node", "pgrep", "ps"}

func TestMain(m *testing.M) {
	place.Helper()
	var err error
	if os.Getenv(isolatedVar) == "" {
		err = runIsolated()
	} else if err = requireNoNetwork(); err == nil {
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated runs this program again as root and as an ordinary user, with
// only a loopback network, and in a PID namespace that ends all it started.
func runIsolated() error {
	dir, err := os.MkdirTemp("", "agents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	world, err := outerWorld(dir)
	if err != nil {
		return err
	}

	isolate := []string{"unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Getuid() != 0 {
		isolate = append(isolate, "--map-root-user")
	}
	// The shell stays as process 1, to reap orphans.
	isolate = append(isolate, "sh", "-c", `ip link set lo up && "$@"; exit`, "sh")

	// The ordinary user has no capabilities, but owns the caller's files, and so
	// can read the checkout wherever it is.
	ordinary := []string{"unshare", "--map-user=1000", "--map-group=1000"}
	for _, user := range []struct {
		name   string
		become []string
	}{{"root", nil}, {"an ordinary user", ordinary}} {
		fmt.Println("As", user.name)
		tests := world.Command(".", slices.Concat(isolate, user.become, os.Args)...)
		tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
		if failed := tests.Run(); failed != nil {
			err = errors.Join(err, fmt.Errorf("as %s: %w", user.name, failed))
		}
	}
	return err
}

// outerWorld is all that the tests see of the machine. Their own worlds take
// their tools from it, so the only CLIs to be found are the pinned ones.
// Its git-dex comes from install.sh.
func outerWorld(dir string) (*rig.World, error) {
	world, err := rig.NewWorld(dir, append([]string{"go", "ip", "unshare"}, cliTools...)...)
	if err != nil {
		return nil, err
	}
	installed, err := filepath.Abs("../../../.tools/agents/node_modules/.bin")
	if err != nil {
		return nil, err
	}
	for name := range clis {
		program := filepath.Join(installed, name)
		if _, err := os.Stat(program); err != nil {
			return nil, fmt.Errorf("%w; run `make test-agents`, which installs it", err)
		}
		if err := world.Link(name, program); err != nil {
			return nil, err
		}
	}
	caches, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	world.Setenv("XDG_CACHE_HOME", caches) // Where worlds keep their shared Go cache.
	world.Setenv(isolatedVar, "1")
	install, err := world.Installer("PREFIX=" + filepath.Dir(world.Bin))
	if err == nil {
		_, err = rig.Output(install)
	}
	return world, err
}

func requireNoNetwork() error {
	if err := rig.OnlyLoopback(); err != nil {
		return fmt.Errorf("%w; unset %s, and the tests isolate themselves", err, isolatedVar)
	}
	return nil
}
