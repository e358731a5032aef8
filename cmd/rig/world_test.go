package rig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

// onPath adds programs to the real machine's PATH, under bin or shims.
func onPath(t *testing.T, dir, sub string, programs rig.Files) {
	t.Helper()
	if err := programs.Write(dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(dir, sub)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func shell(t *testing.T, script string, tools ...string) string {
	t.Helper()
	world, err := rig.NewWorld(t.TempDir(), tools...)
	if err != nil {
		t.Fatal(err)
	}
	repo := filepath.Join(world.Home, "repo")
	if err := world.InitRepo(repo, rig.Files{"a/b.txt": "b\n"}); err != nil {
		t.Fatal(err)
	}
	out, err := rig.Output(world.Command(repo, "sh", "-c", script))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestWorldInheritsNothing(t *testing.T) {
	t.Setenv("SOME_API_KEY", "leaked")
	onPath(t, t.TempDir(), "bin", rig.Files{"bin/some-agent": "#!/bin/sh\n"})
	if got := shell(t, `echo "key=$SOME_API_KEY agent=$(command -v some-agent)"`); got != "key= agent=" {
		t.Errorf("the world sees %q", got)
	}
}

func TestInitRepoCommitsTheFiles(t *testing.T) {
	if got, want := shell(t, `git log --name-only --format='%an %D'`), "Test User HEAD -> main\n\na/b.txt"; got != want {
		t.Errorf("git log is %q, want %q", got, want)
	}
}

func TestMissingToolIsAnError(t *testing.T) {
	if _, err := rig.NewWorld(t.TempDir(), "no-such-tool"); err == nil || !strings.Contains(err.Error(), "no-such-tool") {
		t.Errorf("the error is %v", err)
	}
}

func TestWorldLooksThroughShims(t *testing.T) {
	root := filepath.Join(t.TempDir(), ".toolenv")
	onPath(t, root, "shims", rig.Files{
		"shims/tool":      "#!/bin/sh\necho shim\n",
		"bin/toolenv":     "#!/bin/sh\necho '" + root + "/versions/1/'$2\n",
		"versions/1/tool": "#!/bin/sh\necho real\n",
	})
	if got := shell(t, "tool", "tool"); got != "real" {
		t.Errorf("ran the %s tool", got)
	}
}

func TestGoIsOffline(t *testing.T) {
	if got := shell(t, "go env GOPROXY GOTOOLCHAIN GOTELEMETRY", "go"); got != "off\nlocal\noff" {
		t.Errorf("go env is %q", got)
	}
}
