package gitx

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

//go:embed scripts
var scripts embed.FS

// Script is a shell script to run in a workspace.
type Script struct {
	// Name says what it does, for messages.
	Name           string
	Source         string
	Args           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Fetches is set if git may need the user's credentials, and no code of the project's runs.
	Fetches bool
	// OnlyGit is set if git starts no program of the user's, such as a hook, a filter or ssh.
	OnlyGit bool
}

// Shell runs a script in a workspace, confined, and returns its exit code.
type Shell func(ctx context.Context, script Script) (int, error)

// Clone is a workspace's repository. It borrows the user's objects and cannot write to them.
type Clone struct {
	*Template
	Shell Shell
	// Mirror is set if the clone is on another machine, and borrows from that instead.
	Mirror *Mirror
}

// variable is a shell variable that a script reads.
type variable struct{ name, value string }

func flag(set bool) string {
	if set {
		return "1"
	}
	return ""
}

func embedded(name string) string {
	source, err := scripts.ReadFile("scripts/" + name + ".sh")
	if err != nil {
		panic(err)
	}
	return string(source)
}

// run runs the script after the prelude, and returns its stdout unless the script has its own.
func (c Clone) run(ctx context.Context, script Script, variables ...variable) (string, error) {
	var source strings.Builder
	from := c.source()
	for _, v := range append(variables, variable{"submodules", c.submoduleCalls()}, variable{"mirror", from.mirror}) {
		source.WriteString(v.name + "=" + Quote(v.value) + "\n")
	}
	script.Source = source.String() + embedded("prelude") + script.Source
	// A URL in the configuration can hold a password, and anyone can read a command line.
	script.Env = []string{"DEX_CLONE_CONFIG=" + c.config.text() + from.config.text(), "DEX_SUBMODULE_CONFIG=" + c.submoduleConfig.text() + from.config.text()}
	var stdout bytes.Buffer
	stderr := NewExcerpt(16 << 10)
	script.Stderr = stderr
	if script.Stdout == nil {
		script.Stdout = &stdout
	}
	code, err := c.Shell(ctx, script)
	if err == nil && code != 0 {
		err = &Error{Args: []string{"in a workspace (" + script.Name + ")"}, Code: code, Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.String(), err
}

// ResetRequest says what a clone should hold.
type ResetRequest struct {
	Commit, Branch string
	// Keep lists ignore patterns of untracked files that stay.
	Keep []string
	// Exclude lists ignore patterns of files that `git add` passes over.
	Exclude []string
}

// Reset makes the directory a clean clone at a commit, whatever it held, and empties the temporary directory.
func (c Clone) Reset(ctx context.Context, request ResetRequest) error {
	script := Script{Name: "reset", Source: embedded("reset"), Fetches: true, OnlyGit: c.selfContained}
	for _, pattern := range request.Keep {
		script.Args = append(script.Args, "--exclude="+pattern)
	}
	from, litter := c.source(), strings.Join(request.Exclude, "\n")+"\n"
	variables := []variable{
		{"commit", request.Commit}, {"branch", request.Branch}, {"branch_dir", path.Dir(request.Branch)},
		{"alternates", from.objects + "\n"}, {"exclude", c.exclude + "\n" + litter}, {"litter", litter},
		{"attributes", c.attributes}, {"sparse", c.sparse}, {"shallow", c.shallow}, {"has_tags", flag(c.tags != "")},
		{"hooks", strings.Join(c.hooks, " ")}, {"quoted_hooks_dir", Quote(from.hooks)},
		{"lfs_store", from.lfsStore}, {"layout", c.layout(request.Commit)},
	}
	if c.Mirror != nil {
		err := c.deliver(ctx, func(d *delivery) error { return c.addCheckout(ctx, d, request.Commit) }, script, variables...)
		if err == nil {
			c.Mirror.furnished, c.Mirror.scanned = true, request.Commit
		}
		return err
	}
	if c.tags != "" {
		script.Stdin = strings.NewReader(c.tags)
	}
	_, err := c.run(ctx, script, variables...)
	return err
}

// Advance is Reset for a clone on this machine that nothing has touched since the last one.
func (c Clone) Advance(ctx context.Context, last, next ResetRequest) error {
	switch {
	case last.Branch != next.Branch || !slices.Equal(last.Keep, next.Keep) || !slices.Equal(last.Exclude, next.Exclude):
		return c.Reset(ctx, next)
	case last.Commit == next.Commit:
		return nil
	case len(c.submodules) > 0 || c.layout(last.Commit) != c.layout(next.Commit):
		return c.Reset(ctx, next)
	}
	script := Script{Name: "advance", Source: embedded("advance"), Fetches: true, OnlyGit: c.selfContained}
	_, err := c.run(ctx, script, variable{"commit", next.Commit}, variable{"branch", next.Branch})
	return err
}

// Wipe empties the directory, and any mirror, for when Reset cannot.
func (c Clone) Wipe(ctx context.Context) error {
	source := `chmod -R u+rwX . "$TMPDIR" || :; rm -rf ./* ./.[!.]* ./..?* ${mirror:+"$mirror"}`
	_, err := c.run(ctx, Script{Name: "wipe", Source: source})
	return err
}

// LiteralPattern is the ignore pattern that matches one path only.
func LiteralPattern(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(path)
}

// Untracked undoes edits to tracked files, and lists all other files, ignored
// or not. A directory with no tracked file is one entry, which ends in a slash.
func (c Clone) Untracked(ctx context.Context) ([]string, error) {
	out, err := c.run(ctx, Script{Name: "after set-up", Source: embedded("untracked")})
	return splitTerminated(out, "\x00"), err
}

// Exclude makes `git add` pass over the paths until the next Reset.
func (c Clone) Exclude(ctx context.Context, paths []string) error {
	var patterns strings.Builder
	for _, path := range paths {
		patterns.WriteString(LiteralPattern(path) + "\n")
	}
	_, err := c.run(ctx, Script{Name: "exclude", Source: "cat >>.git/info/exclude", Stdin: strings.NewReader(patterns.String())})
	return err
}

// HookError is a commit hook's refusal.
type HookError struct{ Hook, Output string }

func (e *HookError) Error() string { return "the " + e.Hook + " hook refused the commit" }

// RunCommitHooks runs the user's hooks as if HEAD were being committed with
// this message, and returns the message as they left it. HEAD ends on its parent.
func (c Clone) RunCommitHooks(ctx context.Context, message string) (string, error) {
	out, err := c.run(ctx, Script{Name: "hooks", Source: embedded("hooks"), Stdin: strings.NewReader(message)}, variable{"hooks_dir", c.source().hooks})
	if failure, ok := errors.AsType[*Error](err); ok && (failure.Code == 10 || failure.Code == 11) {
		return "", &HookError{commitHooks[failure.Code-10], failure.Stderr}
	}
	return out, err
}

// Unmerged is a path that has a conflict, and the id of what the file holds.
type Unmerged struct{ Path, Content string }

// Pick applies a commit without committing it, and leaves its conflicts in the files.
func (c Clone) Pick(ctx context.Context, commit string) ([]Unmerged, error) {
	if c.Mirror != nil && commit != "" {
		gather := func(d *delivery) error {
			return errors.Join(c.addHistory(ctx, d, "", topFolder, []string{commit}), c.addLFS(ctx, d, commit))
		}
		if err := c.deliver(ctx, gather, Script{Name: "send commits"}); err != nil {
			return nil, err
		}
	}
	out, err := c.run(ctx, Script{Name: "conflicts", Source: embedded("conflict")}, variable{"pick", commit})
	var unmerged []Unmerged
	for pair := range slices.Chunk(splitTerminated(out, "\x00"), 2) {
		unmerged = append(unmerged, Unmerged{pair[0], pair[len(pair)-1]})
	}
	return unmerged, err
}

// Unmerged lists the conflicts that nobody has marked as resolved.
func (c Clone) Unmerged(ctx context.Context) ([]Unmerged, error) { return c.Pick(ctx, "") }
