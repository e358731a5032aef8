package rig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// usualTools is on the PATH of every world.
const usualTools = `sh git awk basename cat chmod cmp cp cut date dd diff dirname echo env expr false
	find grep head id ln ls mkdir mkfifo mktemp mv od printf pwd readlink rm rmdir sed seq sleep sort
	tail tar tee test touch tr true uname uniq wc xargs`

// locate finds the machine's own copy of a tool. It looks through the shims of
// version managers, which stop working once HOME and PATH change.
func locate(tool string) (string, error) {
	switch tool {
	case "git":
		tool = cmp.Or(os.Getenv("DEX_TEST_GIT"), tool)
	case "go", "gofmt":
		root, err := Output(exec.Command("go", "env", "GOROOT"))
		return filepath.Join(root, "bin", tool), err
	}
	path, err := exec.LookPath(tool)
	if err != nil {
		return "", fmt.Errorf("%w; install it, or put it on PATH", err)
	}
	if manager := versionManager(path); manager != "" {
		return Output(exec.Command(manager, "which", tool))
	}
	return filepath.Abs(path)
}

// versionManager returns the program for which path is a shim, or "".
func versionManager(path string) string {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == "shims" { // ~/.pyenv/shims, and likewise rbenv, asdf and mise
		root := filepath.Dir(dir)
		name := strings.TrimPrefix(filepath.Base(root), ".")
		if manager, err := exec.LookPath(filepath.Join(root, "bin", name)); err == nil {
			return manager
		}
		return name
	}
	if rustup := filepath.Join(dir, "rustup"); sameFile(path, rustup) {
		return rustup
	}
	return ""
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
