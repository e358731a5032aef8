package box

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/place"
)

// Findings are what a machine has.
type Findings struct {
	// System is as uname names it.
	System string
	// Git is git's version, unless GitFault says why that cannot be used.
	Git      string
	GitFault error
	// Programs are those of the wanted ones that are there.
	Programs []string
}

// Unset returns the names that are to be forwarded, but have no value here.
func (b *Box) Unset() []string {
	return slices.DeleteFunc(slices.Clone(b.Settings.Forward), func(name string) bool {
		_, set := place.Getenv(b.options.Env, name)
		return set
	})
}

// Examine opens a machine, sets it up, looks for git and the programs, and closes it.
func (b *Box) Examine(ctx context.Context, programs []string) (found Findings, err error) {
	p := b.Place(1, "check-"+b.owner)
	defer func() { err = errors.Join(err, p.Close(ctx)) }()
	machine, root, err := p.ready(ctx)
	if err != nil {
		return found, err
	}
	defer func() {
		// The call keeps its own files in the directory above.
		err = errors.Join(err, p.shell(ctx, machine, path.Dir(root), "rm -rf -- "+quote(root), nil))
	}()
	var output bytes.Buffer
	script := "uname -sm; for program in " + quoteAll(programs) + `; do if command -v "$program" >/dev/null; then echo "$program"; fi; done`
	if err := p.shell(ctx, machine, root, script, &output); err != nil {
		return found, err
	}
	system, present, _ := strings.Cut(output.String(), "\n")
	found.System, found.Programs = system, strings.Fields(present)
	found.Git, found.GitFault = gitx.VersionBy(func(args ...string) (string, error) {
		output.Reset()
		code, err := p.Run(ctx, place.Command{Argv: append([]string{"git"}, args...), Stdout: &output, Stderr: &output})
		if errors.Is(err, exec.ErrNotFound) {
			err = errors.New("git is not on the PATH there")
		} else if err == nil && code != 0 {
			err = errors.New(withDetail("git fails there", strings.TrimSpace(output.String())))
		}
		return strings.TrimSpace(output.String()), err
	})
	return found, nil
}
