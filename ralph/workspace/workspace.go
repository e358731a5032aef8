package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"

	"git-dex/gitx"
	"git-dex/ralph/place"
	"git-dex/ralph/place/box"
	"git-dex/ralph/toolchain"
)

// Workspace is one clone, held by one job at a time. Its home holds the clone and
// a temporary directory, which the job may write, and state files, which it may not.
type Workspace struct {
	pool    *Pool
	home    string
	lock    *flock.Flock
	clone   gitx.Clone
	profile toolchain.Profile
	setup   setupState
	// name is the clone's folder, and checkout what it was last reset to.
	name     string
	checkout Checkout
	place    place.Place
	// root holds the clone and the temporary directory. It is home, unless they are in a box.
	root string
	box  Box
	// lost has the next reset replace the box.
	lost atomic.Bool
	// ahead is set from the start of a preparation until a job has the workspace.
	ahead *preparation
}

func (w *Workspace) disk() disk {
	if w.InBox() {
		return boxDisk{w}
	}
	return localDisk{w}
}

// Dir is the top of the clone. It is named after the checkout, as some builds expect.
func (w *Workspace) Dir() string {
	return filepath.Join(w.root, "src", w.name)
}

func (w *Workspace) temp() string { return filepath.Join(w.root, "tmp") }

// Git is the clone.
func (w *Workspace) Git() gitx.Clone { return w.clone }

// Confined reports whether a sandbox is in force.
func (w *Workspace) Confined() bool { return w.place.Confined() }

// Run runs a command at the top of the clone.
func (w *Workspace) Run(ctx context.Context, command place.Command) (int, error) {
	command.Dir, command.Temp = w.Dir(), w.temp()
	command.Access.Writable = append(slices.Clone(command.Access.Writable), w.Dir())
	command.Env = append(w.ownCodeEnv(), command.Env...)
	if slices.Contains(w.setup.Made, ".venv/") {
		command.PathFirst = append(command.PathFirst, filepath.Join(w.Dir(), ".venv", "bin"))
	}
	code, err := w.place.Run(ctx, command)
	if errors.Is(err, box.ErrLost) {
		w.lost.Store(true)
	}
	return code, err
}

// ownCodeEnv keeps tools from using the checkout's code, or another workspace's, in place of this one's.
func (w *Workspace) ownCodeEnv() []string {
	env := []string{"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CARGO_BUILD_TARGET_DIR"}
	// Cargo takes another clone's build in a shared directory for its own. The variable wins over its config files.
	if at := slices.IndexFunc(w.profile.Caches, func(dir string) bool { return filepath.Base(dir) == "target" }); at >= 0 {
		env = append(env, "CARGO_TARGET_DIR="+filepath.Join(w.Dir(), w.profile.Caches[at]))
	} else {
		env = append(env, "CARGO_TARGET_DIR")
	}
	var imports []string
	for _, dir := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		if inside, err := filepath.Rel(w.pool.Repo.Root, dir); err == nil && filepath.IsLocal(inside) {
			dir = filepath.Join(w.Dir(), inside)
		} else if w.InBox() && filepath.IsAbs(dir) {
			continue
		}
		imports = append(imports, dir)
	}
	// A pytest on the user's PATH may belong to an environment with an editable install of the checkout.
	for _, dir := range w.profile.Imports {
		imports = append(imports, filepath.Join(w.Dir(), dir))
	}
	if len(imports) > 0 {
		env = append(env, "PYTHONPATH="+strings.Join(imports, string(os.PathListSeparator)))
	}
	return env
}

func (w *Workspace) shell(ctx context.Context, script gitx.Script) (int, error) {
	return w.Run(ctx, place.Command{
		Argv: append([]string{"sh", "-c", script.Source, "git-dex"}, script.Args...),
		Env:  script.Env, Stdin: script.Stdin, Stdout: script.Stdout, Stderr: script.Stderr,
		Access: place.Access{Credentials: script.Fetches, Bare: script.OnlyGit},
	})
}

var errTooSlow = errors.New("dex.maxTime ran out")

// Shell runs a check or set-up command, with no input and within the time limit.
func (w *Workspace) Shell(ctx context.Context, command string, access place.Access, output io.Writer) (passed bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, w.pool.MaxTime, errTooSlow)
	defer cancel()
	code, err := w.Run(ctx, place.Command{
		Argv: []string{"sh", "-c", command}, Env: []string{"CI=true"}, Stdout: output, Stderr: output, Access: access,
	})
	if errors.Is(err, errTooSlow) {
		fmt.Fprintf(output, "\n[git-dex ended the command after %s, the limit in dex.maxTime]\n", w.pool.MaxTime)
		return false, nil
	}
	return err == nil && code == 0, err
}

// PutFile writes a file to the temporary directory, and returns its path.
func (w *Workspace) PutFile(ctx context.Context, name string, content []byte) (string, error) {
	return filepath.Join(w.temp(), name), w.disk().put(ctx, name, content)
}

// litter is left by tools that agents run, and is never meant for a commit.
var litter = []string{"node_modules/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".venv/"}

// Reset makes the workspace hold exactly a commit, with what set-up made and build caches.
func (w *Workspace) Reset(ctx context.Context, checkout Checkout) error {
	return w.reset(ctx, checkout, false)
}

func (w *Workspace) resetRequest() gitx.ResetRequest {
	request := gitx.ResetRequest{Commit: w.checkout.Commit, Branch: cmp.Or(w.checkout.Branch, "work")}
	for _, path := range slices.Concat(w.setup.Made, w.profile.Caches) {
		request.Keep = append(request.Keep, gitx.LiteralPattern(path))
	}
	request.Exclude = slices.Concat(litter, request.Keep)
	return request
}

// reset has less to do if the workspace is untouched since the last one.
func (w *Workspace) reset(ctx context.Context, checkout Checkout, untouched bool) (err error) {
	if err := w.attach(ctx); err != nil {
		return err
	}
	if err := w.Save(ctx); err != nil {
		return err
	}
	last := w.resetRequest()
	if w.profile, err = w.pool.Detector.Detect(checkout.Commit); err != nil {
		return err
	}
	w.checkout = checkout
	request := w.resetRequest()
	if untouched {
		err = w.clone.Advance(ctx, last, request)
	} else {
		err = w.clone.Reset(ctx, request)
	}
	if _, failed := errors.AsType[*gitx.Error](err); failed {
		if err = w.clone.Wipe(ctx); err == nil {
			w.clone.Mirror = nil
			err = w.attach(ctx)
		}
		if err == nil {
			err = w.clone.Reset(ctx, request)
		}
	}
	return err
}

func readState[T any](w *Workspace, name string) (state T, found bool) {
	content, err := os.ReadFile(filepath.Join(w.home, name))
	return state, err == nil && json.Unmarshal(content, &state) == nil
}

func writeState[T any](w *Workspace, name string, state T) error {
	content, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return gitx.ReplaceFile(filepath.Join(w.home, name), content, 0o600)
}
