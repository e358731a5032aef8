package rig

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// GoCaches returns the KEY=VALUE pairs with which a world builds this module from
// the real machine's caches: quickly, and with no network.
func GoCaches() ([]string, error) {
	settings, err := Output(exec.Command("go", "env", "GOCACHE", "GOMODCACHE"))
	build, modules, _ := strings.Cut(settings, "\n")
	shared, failure := os.UserCacheDir()
	return []string{"GOCACHE=" + build, "GOMODCACHE=" + modules, "XDG_CACHE_HOME=" + shared}, errors.Join(err, failure)
}

// Installer prepares install.sh to run in the home of a world that has go, with
// further KEY=VALUE pairs. The working directory must be inside the module.
func (w *World) Installer(env ...string) (*exec.Cmd, error) {
	manifest, err := Output(exec.Command("go", "env", "GOMOD"))
	caches, failure := GoCaches()
	install := w.Command(w.Home, filepath.Join(filepath.Dir(manifest), "install.sh"))
	install.Env = slices.Concat(install.Env, caches, env)
	return install, errors.Join(err, failure)
}
