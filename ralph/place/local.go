package place

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"git-dex/gitx"
)

// Mechanism is a way to confine a process.
type Mechanism string

// The mechanisms, by the names that Options.Sandbox takes.
const (
	Bubblewrap  Mechanism = "bubblewrap"
	Landlock    Mechanism = "landlock"
	SandboxExec Mechanism = "sandbox-exec"
	Off         Mechanism = "off"
)

// ErrNoSandbox means that a sandbox was asked for and none works here.
var ErrNoSandbox = errors.New("no sandbox is available")

// Options configures a Local.
type Options struct {
	// Sandbox is "auto" (or empty), "off", or a mechanism, which must then work.
	Sandbox string
	// Env is the base environment, already free of git's variables.
	Env []string
	// Allow lists further paths that are visible and writable. They win over hiding.
	Allow []string
	// Protect lists the user's checkout and git directory, which stay readable
	// and unwritable. Only a command's own Temp and Access.Writable can open a
	// path below one of them.
	Protect []string
}

// Local runs processes on this machine. It is safe for concurrent use.
type Local struct {
	options Options
	env     environment
	sandbox sandbox
	caches  func() cachePlan
}

// sandbox is a mechanism that was found to work.
type sandbox struct {
	mechanism   Mechanism
	description string
	// run starts the job under the rules and waits for it.
	run func(context.Context, job) (int, error)
}

// candidate is a mechanism that this system may have.
type candidate struct {
	mechanism Mechanism
	probe     func(context.Context, environment) (sandbox, error)
}

// job is a Command with its program found and its surroundings worked out.
type job struct {
	Command
	env   environment
	rules rules
}

// NewLocal picks the sandbox that options asks for and checks that it works.
func NewLocal(ctx context.Context, options Options) (*Local, error) {
	if !helperCalled.Load() {
		// Otherwise each supervisor would run the whole program again.
		return nil, errors.New("call place.Helper first in main or TestMain")
	}
	local := &Local{options: options, env: environment(nil).with(options.Env...)}
	local.caches = sync.OnceValue(func() cachePlan { return planCaches(local.env, local.resolve(options.Protect)) })
	sealInheritedFiles()
	var err error
	if local.sandbox, err = chooseSandbox(ctx, Mechanism(options.Sandbox), local.env); err != nil {
		return nil, err
	}
	return local, nil
}

func chooseSandbox(ctx context.Context, wanted Mechanism, env environment) (sandbox, error) {
	switch wanted {
	case Off:
		return sandbox{Off, "off: commands can write wherever you can", runUnconfined}, nil
	case "auto":
		wanted = ""
	case "", Bubblewrap, Landlock, SandboxExec:
	default:
		return sandbox{}, fmt.Errorf("unknown sandbox %q: use auto, off, bubblewrap, landlock or sandbox-exec", wanted)
	}
	var reasons []string
	for _, candidate := range candidates() {
		if wanted != "" && wanted != candidate.mechanism {
			continue
		}
		found, err := candidate.probe(ctx, env)
		if ctx.Err() != nil {
			return sandbox{}, context.Cause(ctx)
		}
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", candidate.mechanism, err))
	}
	if reasons == nil {
		reasons = []string{"not supported on this system"}
	}
	return sandbox{}, fmt.Errorf("%w (%s): on Linux install bubblewrap (`apt install bubblewrap` or `dnf install bubblewrap`), "+
		"or pass `--sandbox off` to let agents write wherever you can", ErrNoSandbox, strings.Join(reasons, "; "))
}

// Mechanism returns the mechanism in force.
func (l *Local) Mechanism() Mechanism { return l.sandbox.mechanism }

// Describe says in one line what the mechanism in force does.
func (l *Local) Describe() string { return l.sandbox.description }

// Confined implements Place.
func (l *Local) Confined() bool { return l.sandbox.mechanism != Off }

// Run implements Place. Death by signal n gives the code 128+n.
func (l *Local) Run(ctx context.Context, command Command) (int, error) {
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	job, err := l.prepare(command)
	if err != nil {
		return -1, err
	}
	code, err := l.sandbox.run(ctx, job)
	if err == nil && code != 0 {
		// A failure on a full disk says nothing about the command, and no retry or repair would help.
		err = gitx.NeedRoom(command.Dir, 0)
	}
	return code, err
}

func (l *Local) prepare(command Command) (job, error) {
	if len(command.Argv) == 0 {
		return job{}, errors.New("the command is empty")
	}
	var err error
	if command.Dir, err = filepath.Abs(command.Dir); err != nil {
		return job{}, fmt.Errorf("find the working directory: %w", err)
	}
	writable := append([]string{command.Temp}, command.Access.Writable...)
	if err := l.makeMissing(writable); err != nil {
		return job{}, err
	}
	if _, err := os.Stat(command.Dir); err != nil {
		return job{}, fmt.Errorf("enter the working directory: %w", err)
	}
	prepared := job{Command: command, env: l.env}
	if l.Confined() {
		prepared.rules, prepared.env = l.confine(writable, command.Access)
	}
	prepared.env = prepared.env.with(command.Env...).forCommand(command)
	if strings.ContainsRune(strings.Join(prepared.env, ""), 0) {
		return job{}, errors.New("an environment variable holds a NUL byte")
	}
	program, err := prepared.env.lookPath(command.Argv[0], command.Dir)
	if err != nil {
		return job{}, &exec.Error{Name: command.Argv[0], Err: err}
	}
	prepared.Argv = append([]string{program}, command.Argv[1:]...)
	return prepared, nil
}

func (l *Local) makeMissing(paths []string) error {
	for _, path := range l.resolve(paths) {
		if exists(path) {
			continue
		}
		if err := os.MkdirAll(path, 0o700); err != nil {
			return fmt.Errorf("make a writable directory: %w", err)
		}
	}
	return nil
}

// resolve turns paths as a caller writes them into canonical ones.
func (l *Local) resolve(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if path = l.env.expandHome(path); path != "" {
			resolved = append(resolved, gitx.RealPath(path))
		}
	}
	return resolved
}
