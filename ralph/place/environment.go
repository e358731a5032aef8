package place

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// environment is a list of KEY=VALUE pairs in which no key repeats.
type environment []string

func hasKey(pair, key string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return name == key || runtime.GOOS == "windows" && strings.EqualFold(name, key)
}

// Getenv returns a variable's last value among KEY=VALUE pairs, and whether it has one.
func Getenv(env []string, key string) (value string, set bool) {
	for _, pair := range slices.Backward(env) {
		if hasKey(pair, key) {
			_, value, set = strings.Cut(pair, "=")
			break
		}
	}
	return value, set
}

// LookPath returns the program that a command with this environment would run by that name, or "".
func LookPath(env []string, name string) string {
	program, _ := environment(env).lookPath(name, "")
	return program
}

func (e environment) get(key string) string {
	value, _ := Getenv(e, key)
	return value
}

// with returns a changed copy; a bare KEY removes that variable. The copy is
// never nil, which os/exec would take to mean this process's environment.
func (e environment) with(changes ...string) environment {
	changed := append(environment{}, e...)
	for _, change := range changes {
		key, _, set := strings.Cut(change, "=")
		changed = slices.DeleteFunc(changed, func(pair string) bool { return hasKey(pair, key) })
		if set && key != "" {
			changed = append(changed, change)
		}
	}
	return changed
}

func (e environment) forCommand(command Command) environment {
	changes := []string{"PWD=" + command.Dir}
	if command.Temp != "" {
		changes = append(changes, "TMPDIR="+command.Temp)
		// These two name the same thing, and their old value would be read-only.
		for _, key := range []string{"TMP", "TEMP"} {
			if e.get(key) != "" {
				changes = append(changes, key+"="+command.Temp)
			}
		}
	}
	if len(command.PathFirst) > 0 {
		changes = append(changes, "PATH="+strings.Join(slices.Concat(command.PathFirst, e.path()), string(os.PathListSeparator)))
	}
	return e.with(changes...)
}

func (e environment) path() []string { return filepath.SplitList(e.get("PATH")) }

func (e environment) home() string {
	if runtime.GOOS == "windows" {
		return e.get("USERPROFILE")
	}
	return e.get("HOME")
}

// expandHome replaces a leading "~/". Without a home such a path becomes "".
func (e environment) expandHome(path string) string {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path
	}
	if e.home() == "" {
		return ""
	}
	return filepath.Join(e.home(), rest)
}

// lookPath finds a program for a command that runs in dir. Relative entries of
// PATH are passed over, or a repository could supply its own "git".
func (e environment) lookPath(name, dir string) (string, error) {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		program, err := exec.LookPath(name)
		if errors.Is(err, fs.ErrNotExist) {
			return "", exec.ErrNotFound
		}
		return program, errors.Unwrap(err)
	}
	for _, entry := range e.path() {
		if !filepath.IsAbs(entry) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(entry, name)); err == nil {
			return program, nil
		}
	}
	return "", exec.ErrNotFound
}
