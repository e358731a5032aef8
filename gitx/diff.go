package gitx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// File modes with a meaning of their own.
const (
	ModeAbsent    = "000000"
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// Version is a file on one side of a change.
type Version struct {
	Path, Mode, Blob string
}

// storedVersion keeps a path that is not UTF-8 as bytes, since a JSON string would change it.
type storedVersion struct {
	Path    string `json:"path"`
	RawPath []byte `json:"rawPath,omitempty"`
	Mode    string `json:"mode"`
	Blob    string `json:"blob"`
}

// MarshalJSON keeps every byte of the path.
func (v Version) MarshalJSON() ([]byte, error) {
	stored := storedVersion{Path: v.Path, Mode: v.Mode, Blob: v.Blob}
	if !utf8.ValidString(v.Path) {
		stored.RawPath = []byte(v.Path)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Version) UnmarshalJSON(raw []byte) error {
	var stored storedVersion
	err := json.Unmarshal(raw, &stored)
	*v = Version{cmp.Or(string(stored.RawPath), stored.Path), stored.Mode, stored.Blob}
	return err
}

// Exists is false for the old side of an added file and the new side of a deleted one.
func (v Version) Exists() bool { return v.Mode != ModeAbsent }

// HasContent reports whether Blob names a blob.
func (v Version) HasContent() bool { return v.Exists() && v.Mode != ModeSubmodule }

// Change is one changed file. Both sides have a path, even one that does not exist.
type Change struct {
	Old Version `json:"old"`
	New Version `json:"new"`
}

// Changes lists the files that differ between two commits or trees. A rename is two changes.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	return r.rawDiff(ctx, "--no-renames", from, to)
}

// ChangesWithRenames is like Changes, but a rename is one change.
func (r *Repo) ChangesWithRenames(ctx context.Context, from, to string) ([]Change, error) {
	return r.rawDiff(ctx, "-M", from, to)
}

// diffTree is plumbing, which no colour, prefix or external-diff setting affects.
func diffTree(args ...string) []string {
	return append([]string{"--literal-pathspecs", "diff-tree", "-r", "--ignore-submodules=none"}, args...)
}

func (r *Repo) rawDiff(ctx context.Context, renames, from, to string) ([]Change, error) {
	out, err := r.exec(ctx, invocation{args: diffTree("-z", "--raw", renames, from, to)})
	changes, _ := parseRawDiff(splitTerminated(out, "\x00"))
	return changes, err
}

// ChangesOf lists what each commit changed, as ChangesWithRenames does, with one process.
func (r *Repo) ChangesOf(ctx context.Context, commits []string) ([][]Change, error) {
	out, err := r.exec(ctx, invocation{
		args:  diffTree("-z", "--raw", "-M", "--always", "--stdin"),
		stdin: strings.NewReader(strings.Join(commits, "\n") + "\n"),
	})
	changes, fields := make([][]Change, len(commits)), splitTerminated(out, "\x00")
	for i := 0; i < len(commits) && len(fields) > 0; i++ {
		changes[i], fields = parseRawDiff(fields[1:])
	}
	return changes, err
}

// parseRawDiff reads changes up to the end, or to the id of the next commit.
func parseRawDiff(fields []string) (changes []Change, rest []string) {
	for ; len(fields) >= 2 && strings.HasPrefix(fields[0], ":"); fields = fields[2:] {
		meta := strings.Fields(fields[0][1:])
		oldPath := fields[1]
		if meta[4][0] == 'R' {
			fields = fields[1:]
		}
		changes = append(changes, Change{Version{oldPath, meta[0], meta[2]}, Version{fields[1], meta[1], meta[3]}})
	}
	return changes, fields
}

// Patch is the lines that changed in one file.
type Patch struct {
	Hunks  []*gitdiff.TextFragment
	Binary bool
}

// Text renders the hunks as in a unified diff.
func (p Patch) Text() string {
	var text strings.Builder
	for _, hunk := range p.Hunks {
		text.WriteString(hunk.String())
	}
	return text.String()
}

// ErrDiffTooLarge means that a diff passed the size that its reader allowed.
var ErrDiffTooLarge = errors.New("the diff is too large")

// Patches returns the patch of each of the changes between from and to, by new
// path. Name and content decide what is binary: an attribute cannot hide text.
func (r *Repo) Patches(ctx context.Context, from, to string, changes []Change, maxBytes int64) (map[string]Patch, error) {
	patches := make(map[string]Patch, len(changes))
	if err := r.readPatches(ctx, diffTree("-p", "-M", "-U3", from, to), &maxBytes, patches); err != nil {
		return nil, err
	}
	var hidden []Change
	for _, change := range changes {
		patch, parsed := patches[change.New.Path]
		if !parsed {
			return nil, fmt.Errorf("git's diff of %q could not be read", change.New.Path)
		}
		if patch.Binary && (isSourceName(change.New.Path) && change.New.Exists() || r.isText(change)) {
			hidden = append(hidden, change)
		}
	}
	// A batch must fit on a command line.
	for batch := range slices.Chunk(hidden, 100) {
		args, texts := diffTree("-p", "-M", "-U3", "--text", from, to, "--"), map[string]Patch{}
		for _, change := range batch {
			args = append(args, slices.Compact([]string{change.Old.Path, change.New.Path})...)
		}
		if err := r.readPatches(ctx, args, &maxBytes, texts); err != nil {
			return nil, err
		}
		for _, change := range batch {
			patches[change.New.Path] = texts[change.New.Path]
		}
	}
	return patches, nil
}

func (r *Repo) readPatches(ctx context.Context, args []string, budget *int64, patches map[string]Patch) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		_, err := r.exec(ctx, invocation{args: args, stdout: writer})
		writer.CloseWithError(err)
	}()
	limited := &io.LimitedReader{R: reader, N: *budget}
	files, _, err := gitdiff.Parse(limited)
	if *budget = limited.N; limited.N == 0 {
		return ErrDiffTooLarge
	}
	for _, file := range files {
		path := file.NewName
		if file.IsDelete {
			path = file.OldName
		}
		// A change of type arrives as a deletion and an addition of one path.
		patch := patches[path]
		patches[path] = Patch{append(patch.Hunks, file.TextFragments...), patch.Binary || file.IsBinary}
	}
	return err
}

// isText judges the newest version by its start. NULs alone do not make it binary: source code can hold them, and UTF-16 does.
func (r *Repo) isText(change Change) bool {
	version := change.New
	if !version.HasContent() {
		version = change.Old
	}
	object, err := r.Read(version.Blob, 64<<10)
	if err != nil {
		return false
	}
	var plain, odd int
	for _, c := range string(object.Content) {
		switch {
		case c == 0:
		case c == utf8.RuneError, unicode.IsControl(c) && !unicode.IsSpace(c):
			odd++
		default:
			plain++
		}
	}
	return bytes.IndexByte(object.Content, 0) < 0 || bytes.HasPrefix(object.Content, []byte("#!")) || odd*5 < plain
}

// DiffBlobs returns the lines that differ between two blobs.
func (r *Repo) DiffBlobs(ctx context.Context, from, to string) (Patch, error) {
	out, err := r.git(ctx, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--text",
		"--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0", "--diff-algorithm=myers", "-U3", from, to)
	if err != nil || out == "" {
		return Patch{}, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(out + "\n"))
	if err != nil || len(files) != 1 {
		return Patch{}, fmt.Errorf("git's diff of %s and %s could not be read: %w", from, to, err)
	}
	return Patch{Hunks: files[0].TextFragments}, nil
}

// DiffText returns the unified diff of two texts.
func (r *Repo) DiffText(ctx context.Context, from, to string) (string, error) {
	var ids [2]string
	for i, text := range []string{from, to} {
		var err error
		if ids[i], err = r.StoreText(ctx, text); err != nil {
			return "", err
		}
	}
	patch, err := r.DiffBlobs(ctx, ids[0], ids[1])
	return patch.Text(), err
}
