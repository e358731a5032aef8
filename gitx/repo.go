package gitx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Repo is the user's repository, seen from one of its checkouts.
type Repo struct {
	// Root is the top of the checkout, GitDir its own git directory, and
	// CommonDir the one that all worktrees share. All are absolute.
	Root, GitDir, CommonDir string
	// Env is the environment for child processes. It has none of the
	// variables that would point a child's git at this repository.
	Env []string
	// Config is the effective git configuration when the Repo was opened.
	Config Config
	// Trace, if set, receives each command line.
	Trace func(line string)

	program      string
	objectFormat string
	configEnv    []string // from `git -c`
	locationEnv  []string // set only if git could not find the repository from Root
	objects      objectReader
	trunk        atomic.Pointer[Trunk]
}

// locationVariables are those of `git rev-parse --local-env-vars`, less the
// ones that carry configuration, plus two that would change a child's output.
var locationVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_OBJECT_DIRECTORY", "GIT_DIR", "GIT_WORK_TREE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_INDEX_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE",
	"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS", "GIT_REFLOG_ACTION",
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, Usagef("git is not on PATH; install git 2.39 or later")
	}
	r := &Repo{program: program}
	var inherited []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		switch {
		case name == "GIT_DIR" || name == "GIT_WORK_TREE":
			inherited = append(inherited, pair)
		case slices.Contains(locationVariables, name):
		case name == "GIT_CONFIG_PARAMETERS" || name == "GIT_CONFIG_COUNT":
			r.configEnv = append(r.configEnv, pair)
		default:
			r.Env = append(r.Env, pair)
		}
	}
	out, err := r.exec(ctx, invocation{dir: dir, env: append(inherited, "LC_ALL=C"), args: []string{
		"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format",
	}})
	if failure, ok := errors.AsType[*Error](err); ok {
		return nil, notACheckout(failure.Stderr)
	} else if err != nil {
		return nil, err
	}
	fields := splitTerminated(out, "\n")
	if len(fields) != 4 {
		return nil, Usagef("git did not describe this repository; install git 2.39 or later, and keep newlines out of its path")
	}
	r.Root, r.GitDir, r.CommonDir = filepath.Clean(fields[0]), filepath.Clean(fields[1]), filepath.Clean(fields[2])
	r.objectFormat = fields[3]
	if len(inherited) > 0 {
		r.locationEnv = []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + r.Root}
	}
	r.Config, err = r.readConfig(ctx, invocation{args: []string{"config", "-z", "--list"}})
	return r, err
}

func notACheckout(complaint string) error {
	switch {
	case strings.Contains(complaint, "not a git repository (or any"):
		return Usagef("this is not a git repository; cd into one, or start one with `git init`")
	case strings.Contains(complaint, "must be run in a work tree"):
		return Usagef("this is a bare repository or a .git directory; cd into a checkout, or make one with `git worktree add DIR`")
	}
	// Git's own advice, such as for a repository that another user owns, is the right one.
	return Usagef("git cannot open this repository: %s", strings.ReplaceAll(strings.TrimPrefix(complaint, "fatal: "), "\n", "\n  "))
}

// Close ends the process that reads objects.
func (r *Repo) Close() { r.objects.stop() }

// Version is git's version, such as "2.39.5". One that is too old is also an error.
func (r *Repo) Version(ctx context.Context) (string, error) {
	return VersionBy(func(args ...string) (string, error) { return r.git(ctx, args...) })
}

// VersionBy is Version for the git that run calls.
func VersionBy(run func(args ...string) (string, error)) (string, error) {
	out, err := run("version")
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	if _, _ = fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 2039 {
		err = Usagef("git %s is too old; install 2.39 or later", version)
	}
	return version, err
}

// Identity is who commits.
type Identity struct{ Name, Email string }

// CheckIdentity refuses a committer that git would only guess.
func (r *Repo) CheckIdentity(ctx context.Context) error {
	// An address in EMAIL is no guess, though useConfigOnly would refuse it.
	_, err := r.git(ctx, "-c", fmt.Sprintf("user.useConfigOnly=%t", os.Getenv("EMAIL") == ""), "var", "GIT_COMMITTER_IDENT")
	if exitedWith(err, 128) {
		return Usagef("git has no identity to commit with; run `git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`")
	}
	return err
}

// Edit opens the file in git's editor, on the terminal.
func (r *Repo) Edit(ctx context.Context, path string) error {
	editor, err := r.git(ctx, "var", "GIT_EDITOR")
	if err != nil {
		return Usagef("git has no editor; run `git config --global core.editor nano`")
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$@"`, editor, path)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Env, os.Stdin, os.Stderr, os.Stderr
	return cmd.Run()
}
