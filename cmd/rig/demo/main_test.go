//go:build tools

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"git-dex/cmd/rig"
)

func TestDemoNeedsOnlyGoAndGit(t *testing.T) {
	world, err := rig.NewWorldWithoutBubblewrap(t.TempDir(), "go")
	if err != nil {
		t.Fatal(err)
	}
	path := t.TempDir()
	for _, tool := range []string{"go", "git"} {
		if err := os.Symlink(filepath.Join(world.Bin, tool), filepath.Join(path, tool)); err != nil {
			t.Fatal(err)
		}
	}
	caches, err := rig.GoCaches()
	if err != nil {
		t.Fatal(err)
	}
	demo := world.Command(".", "go", "run", ".")
	demo.Env = append(append(demo.Env, caches...), "PATH="+path)
	output, err := rig.Output(demo)
	if err != nil {
		t.Fatal(err, output)
	}
	for _, want := range []string{`\AThe agent in this demo is scripted`, `^COMPLETE +4 commits`, `Dex-Agent: scripted$`} {
		if !regexp.MustCompile("(?m)" + want).MatchString(output) {
			t.Errorf("nothing matches %q in:\n%s", want, output)
		}
	}
}
