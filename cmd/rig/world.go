package rig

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

// World is a private machine in a directory: its own home, its own temporary
// directory, and a PATH that holds only what was asked for. No agent CLI,
// setting or credential of the real machine can be found from it.
type World struct {
	// Home is HOME, Bin is all of PATH, and Temp is TMPDIR.
	Home, Bin, Temp string

	env []string
}

// Files maps slash-separated paths to their content.
type Files map[string]string

const gitConfig = `[user]
	name = Test User
	email = test@example.invalid
[init]
	defaultBranch = main
# It runs detached, and so would change a repository while a test looks at it.
[maintenance]
	auto = false
`

// NewWorld makes a world in dir with sh, git, the usual POSIX tools, bubblewrap
// on Linux, and the further tools named. A missing tool is an error.
// DEX_TEST_GIT, if set, is the git to use.
func NewWorld(dir string, tools ...string) (*World, error) {
	if runtime.GOOS == "linux" {
		tools = append([]string{"bwrap"}, tools...)
	}
	return NewWorldWithoutBubblewrap(dir, tools...)
}

// NewWorldWithoutBubblewrap is NewWorld for a machine that lacks bwrap.
func NewWorldWithoutBubblewrap(dir string, tools ...string) (*World, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	w := &World{Home: filepath.Join(dir, "home"), Bin: filepath.Join(dir, "bin"), Temp: filepath.Join(dir, "tmp")}
	w.env = []string{"HOME=" + w.Home, "PATH=" + w.Bin, "TMPDIR=" + w.Temp, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	if race {
		// By default the detector sleeps a second at each exit, and lets a program that fails anyway keep its exit code.
		w.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	}
	err = errors.Join(os.MkdirAll(w.Bin, 0o755), os.MkdirAll(w.Temp, 0o755), Files{".gitconfig": gitConfig}.Write(w.Home))
	if err != nil {
		return nil, err
	}
	return w, w.Allow(append(strings.Fields(usualTools), tools...)...)
}

// Allow puts tools of the real machine on the world's PATH.
func (w *World) Allow(tools ...string) error {
	for _, tool := range tools {
		path, err := locate(tool)
		if err != nil {
			return err
		}
		if err := w.Link(tool, path); err != nil {
			return err
		}
	}
	if slices.Contains(tools, "go") {
		return w.setUpGo()
	}
	return nil
}

// setUpGo keeps Go offline, and shares one build cache among all worlds, so
// that the standard library is compiled once.
func (w *World) setUpGo() error {
	caches, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	cache := filepath.Join(caches, "git-dex-rig", "go-build")
	w.Setenv("GOCACHE", cache)
	w.Setenv("GOPROXY", "off")
	w.Setenv("GOTOOLCHAIN", "local")
	// Telemetry starts a process that writes to Home while a test removes it.
	_, err = Output(w.Command(w.Home, "go", "telemetry", "off"))
	return errors.Join(err, os.MkdirAll(cache, 0o755))
}

// Link puts the program at target on the world's PATH, in place of any other of that name.
func (w *World) Link(name, target string) error {
	link := filepath.Join(w.Bin, name)
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(target, link)
}

// Configure sets the world's further global git configuration.
func (w *World) Configure(text string) error {
	return Files{".gitconfig": gitConfig + text}.Write(w.Home)
}

// Setenv sets a variable for the commands made from now on.
func (w *World) Setenv(key, value string) {
	w.env = slices.DeleteFunc(w.env, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
	w.env = append(w.env, key+"="+value)
}

// Env returns the world's whole environment, as KEY=VALUE pairs.
func (w *World) Env() []string { return slices.Clone(w.env) }

// Command prepares argv to run in dir. A bare name is looked up on the world's PATH alone.
func (w *World) Command(dir string, argv ...string) *exec.Cmd {
	program := argv[0]
	if filepath.Base(program) == program {
		program = filepath.Join(w.Bin, program)
	}
	cmd := exec.Command(program, argv[1:]...)
	cmd.Dir, cmd.Env = dir, w.Env()
	return cmd
}

// Git runs git in dir and returns its Output.
func (w *World) Git(dir string, args ...string) (string, error) {
	return Output(w.Command(dir, append([]string{"git"}, args...)...))
}

// InitRepo makes dir a repository whose main branch has one commit, of files.
func (w *World) InitRepo(dir string, files Files) error {
	if err := files.Write(dir); err != nil {
		return err
	}
	for _, args := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--allow-empty", "--message", "Start"}} {
		if _, err := w.Git(dir, args...); err != nil {
			return err
		}
	}
	return nil
}

// Write makes dir and puts the files under it. One that starts with "#!" is executable.
func (f Files) Write(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for name, content := range f {
		path, mode := filepath.Join(dir, filepath.FromSlash(name)), fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode))
	}
	return err
}
