// Package rig is what the tests, the benchmarks and the demo share: a build of
// git-dex, and private worlds to run it in that inherit nothing from the machine.
package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Build compiles git-dex into dir and returns the program's path. Under
// `go test -race` the program has the race detector too. The working directory
// must be inside the module.
func Build(dir string) (string, error) {
	program, err := filepath.Abs(filepath.Join(dir, "git-dex"))
	if err != nil {
		return "", err
	}
	build := exec.Command("go", "build", "-race="+strconv.FormatBool(race), "-ldflags=-w", "-o", program, "git-dex/cmd/git-dex")
	if !race { // The detector needs cgo.
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	_, err = Output(build)
	return program, err
}

// Output runs cmd and returns its stdout without the space around it. The error
// names the command and holds its stderr.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}
