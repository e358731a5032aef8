package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"git-dex/gitx"
)

// boxDisk reaches the files through the box's shell, with what POSIX promises.
type boxDisk struct{ *Workspace }

func (d boxDisk) run(ctx context.Context, stdin io.Reader, stdout io.Writer, source string, args ...string) error {
	stderr := gitx.NewExcerpt(4 << 10)
	code, err := d.shell(ctx, gitx.Script{Source: "set -eu; export LC_ALL=C\n" + source, Args: args, Stdin: stdin, Stdout: stdout, Stderr: stderr})
	if err == nil && code != 0 {
		err = fmt.Errorf("a command in the box exited with %d: %s", code, strings.TrimSpace(stderr.String()))
	}
	return err
}

// forPaths runs a command whose arguments are the paths, however many, and pipes its output into the filter.
func (d boxDisk) forPaths(ctx context.Context, paths []string, before, command, filter string) (string, error) {
	if len(paths) == 0 {
		return "", nil
	}
	var list, out strings.Builder
	for _, name := range paths {
		list.WriteString("./" + strings.TrimSuffix(name, "/") + "\x00")
	}
	err := d.run(ctx, strings.NewReader(list.String()), &out, before+"\n"+`xargs -0 sh -c "$1" sh | `+filter, command)
	return out.String(), err
}

// anyName is find's test for one of the names.
func anyName(names []string) string {
	var tests []string
	for _, name := range names {
		tests = append(tests, gitx.Quote("-name", name))
	}
	return `\( ` + strings.Join(tests, " -o ") + ` \)`
}

func (d boxDisk) put(ctx context.Context, name string, content []byte) error {
	return d.run(ctx, bytes.NewReader(content), nil, `mkdir -p "${1%/*}"; rm -rf "$1"; umask 377; cat >"$1"`, path.Join(d.temp(), name))
}

func (d boxDisk) copyIn(ctx context.Context, files gitx.Parcel) error {
	return d.clone.Unpack(ctx, files)
}

func (d boxDisk) makeFolders(ctx context.Context, folders []string) error {
	_, err := d.forPaths(ctx, folders, "", `mkdir -p "$@"`, "cat")
	return err
}

// stamp also names the files that are newer than a marker, since ls tells the time only to the minute.
func (d boxDisk) stamp(ctx context.Context, paths []string, fresh bool) (string, error) {
	marker, before := gitx.Quote(path.Join(d.root, "stamp")), ""
	if fresh {
		before = "touch " + marker
	}
	files := `find "$@" -type d ` + anyName(scratchDirs) + ` -prune -o ! -type d `
	return d.forPaths(ctx, paths, before, files+`-exec ls -dlnL {} + 2>&1; `+files+`-newer `+marker+` -print 2>&1`, "git hash-object --stdin")
}

func (d boxDisk) browse(ctx context.Context, dirs []string) (lister, error) {
	closed := anyName(slices.Concat(dependencyDirs, timedCaches, []string{".git"}))
	out, err := d.forPaths(ctx, dirs, "", `find "$@" -type d -exec printf '%s/\0' {} + `+closed+` -prune -o ! -type d -exec printf '%s\0' {} +`, "cat")
	children := map[string][]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		entry = strings.TrimPrefix(entry, "./")
		dir, _ := path.Split(strings.TrimSuffix(entry, "/"))
		children[dir] = append(children[dir], entry[len(dir):])
	}
	return func(dir string) ([]string, error) { return children[dir], nil }, err
}

// keep leaves the archive packed, since the box chose the names in it.
func (d boxDisk) keep(ctx context.Context, dir string) error {
	archive, err := os.Create(filepath.Join(dir, "files.tar"))
	if err != nil {
		return err
	}
	return errors.Join(d.run(ctx, nil, archive, `chmod -R u+rX . || :; tar -cf - .`), archive.Close())
}
