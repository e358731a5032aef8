package box

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"git-dex/ralph/place"
)

// Place runs processes on one machine, which it opens at first use. All paths are the machine's.
// It is safe for concurrent use.
type Place struct {
	box  *Box
	slot int
	name string

	guard   sync.Mutex
	machine Machine
	root    string
}

// Confined implements place.Place. The machine is the confinement: nothing of the user's is there.
func (p *Place) Confined() bool { return true }

// Run implements place.Place. It reads all of Stdin before the command starts. Death by signal n
// gives the code 128+n; a failure of the machine or the connection gives ErrLost.
func (p *Place) Run(ctx context.Context, command place.Command) (int, error) {
	machine, root, err := p.ready(ctx)
	if err != nil {
		return -1, err
	}
	command.Dir, command.Env = cmp.Or(command.Dir, root), slices.Concat(p.box.forwarded, command.Env)
	return runOn(ctx, machine, root, command)
}

// Root returns the absolute directory that is this place's own. On a machine that outlasts the
// run, it may hold what an earlier place of the same name left.
func (p *Place) Root(ctx context.Context) (string, error) {
	_, root, err := p.ready(ctx)
	return root, err
}

// ID names the machine, and is empty while none is open.
func (p *Place) ID() string {
	p.guard.Lock()
	defer p.guard.Unlock()
	if p.machine == nil {
		return ""
	}
	return p.machine.ID()
}

// Close lets go of the machine, even if ctx is done. The next use opens a fresh one, so this is also the answer to ErrLost.
func (p *Place) Close(ctx context.Context) error {
	p.guard.Lock()
	defer p.guard.Unlock()
	machine := p.machine
	if p.machine = nil; machine == nil {
		return nil
	}
	return p.box.closeMachine(ctx, machine)
}

func (p *Place) ready(ctx context.Context) (Machine, string, error) {
	p.guard.Lock()
	defer p.guard.Unlock()
	if ctx.Err() != nil {
		return nil, "", context.Cause(ctx)
	}
	if p.machine == nil {
		machine, err := p.box.openMachine(ctx, p.slot)
		if err != nil {
			return nil, "", err
		}
		if p.root, err = p.prepare(ctx, machine); err != nil {
			return nil, "", errors.Join(err, p.box.closeMachine(ctx, machine))
		}
		p.machine = machine
	}
	return p.machine, p.root, nil
}

// prepare makes the root directory, and sets the machine up unless a stamp there says that it is.
func (p *Place) prepare(ctx context.Context, machine Machine) (string, error) {
	settings := p.box.Settings
	stamp := fmt.Sprintf(".set-up-%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", machine.ID(), settings.Setup)))
	if len(settings.Setup) > 0 {
		// Several places may share a host.
		defer p.box.lockMachine(machine.ID())()
	}
	dir := path.Join(cmp.Or(settings.Dir, "~/.local/state/git-dex/boxes"), p.name)
	var found bytes.Buffer
	script := fmt.Sprintf(`umask 077; mkdir -p -- %[1]s && cd -- %[1]s && pwd -P && if [ -e ../%s ]; then printf set-up; fi`, shellPath(dir), stamp)
	if err := p.shell(ctx, machine, "", script, &found); err != nil {
		return "", p.explain(err, "dir", "make "+dir+" on "+machine.ID())
	}
	root, isSetUp := strings.CutSuffix(found.String(), "set-up")
	root = strings.TrimSuffix(root, "\n")
	if isSetUp || len(settings.Setup) == 0 {
		return root, nil
	}
	if limit := p.box.options.MaxTime; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, scriptError{fmt.Errorf("it did not end within %s (dex.maxTime)", limit)})
		defer cancel()
	}
	for _, step := range append(slices.Clone(settings.Setup), ": >../"+stamp) {
		if err := p.shell(ctx, machine, root, step, nil); err != nil {
			return "", p.explain(err, "setup", "set up "+machine.ID())
		}
	}
	return root, nil
}

// scriptError is the failure of a script that did run.
type scriptError struct{ error }

func (p *Place) explain(err error, key, action string) error {
	if _, ran := errors.AsType[scriptError](err); !ran {
		return err
	}
	return fmt.Errorf("%s: %w\nchange dex.box.%[3]s.%[4]s, then try `git dex box check %[3]s`", action, err, p.box.Settings.Name, key)
}

// shell runs a script that must succeed. Without stdout, that too goes into the error.
func (p *Place) shell(ctx context.Context, machine Machine, root, script string, stdout io.Writer) error {
	var output tail
	if stdout == nil {
		stdout = &output
	}
	// The user's script may hold a secret, so it stays out of the machine's list of processes.
	code, err := runOn(ctx, machine, root, place.Command{
		Argv: []string{"sh", "-c", `eval "$(cat)"`}, Stdin: strings.NewReader(script), Dir: root, Env: p.box.forwarded, Stdout: stdout, Stderr: &output,
	})
	if err == nil && code != 0 {
		return scriptError{errors.New(withDetail(fmt.Sprintf("exit code %d", code), p.box.redact(output.String())))}
	}
	return err
}
