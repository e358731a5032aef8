package rig

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// Installer prepares install.sh to run in the home of a world that has go, with
// further KEY=VALUE pairs. It builds from the real machine's Go caches, and so
// needs no network. The working directory must be inside the module.
func (w *World) Installer(env ...string) (*exec.Cmd, error) {
	settings, err := Output(exec.Command("go", "env", "GOMOD", "GOCACHE", "GOMODCACHE"))
	if err != nil {
		return nil, err
	}
	values := strings.Split(settings, "\n")
	install := w.Command(w.Home, filepath.Join(filepath.Dir(values[0]), "install.sh"))
	install.Env = append(append(install.Env, "GOCACHE="+values[1], "GOMODCACHE="+values[2]), env...)
	return install, nil
}
