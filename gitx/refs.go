package gitx

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// ErrMoved means that a ref was not where its writer expected it.
var ErrMoved = errors.New("the ref has moved")

// IsObjectID reports whether the text is a whole object id, and so can be neither an option nor a revision expression.
func IsObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// BranchRef is the full name of a branch.
func BranchRef(branch string) string { return "refs/heads/" + branch }

// Head returns the commit that is checked out.
func (r *Repo) Head() (string, error) {
	head, err := r.Resolve("HEAD")
	if errors.Is(err, ErrNotFound) {
		return "", Usagef("this branch has no commit yet; make one with `git commit --allow-empty -m \"Start\"`")
	}
	return head, err
}

// CurrentBranch returns "" on a detached HEAD.
func (r *Repo) CurrentBranch(ctx context.Context) (string, error) {
	out, err := r.git(ctx, "symbolic-ref", "-q", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(out, "refs/heads/"), err
}

// CheckBranchName refuses a name that git would not take for a branch.
func (r *Repo) CheckBranchName(ctx context.Context, branch string) error {
	if _, err := r.git(ctx, "check-ref-format", BranchRef(branch)); err != nil || branch[0] == '-' || branch == "HEAD" || branch == "@" {
		return Usagef("%q is not a valid branch name; choose another", branch)
	}
	return nil
}

// Ref is a ref and what it points at.
type Ref struct {
	Name, ID string
	// Target is the ref that a symbolic ref points at.
	Target string
	// Upstream is the ref that a branch tracks.
	Upstream string
}

// Refs lists the refs that match the patterns or lie under them.
func (r *Repo) Refs(ctx context.Context, patterns ...string) ([]Ref, error) {
	out, err := r.git(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)"}, patterns...)...)
	var refs []Ref
	for _, line := range splitTerminated(out, "\n") {
		fields := strings.Split(line, " ")
		refs = append(refs, Ref{fields[0], fields[1], fields[2], fields[3]})
	}
	return refs, err
}

// quietRefs keeps the user's hooks away from git-dex's own bookkeeping.
const quietRefs = "core.hooksPath=" + os.DevNull

// SetRef points a ref at an object, wherever it pointed before.
func (r *Repo) SetRef(ctx context.Context, ref, id string) error {
	_, err := r.exec(ctx, invocation{atomic: true, args: []string{"-c", durable, "-c", quietRefs, "update-ref", ref, id}})
	return err
}

// DeleteRefs removes the refs that exist.
func (r *Repo) DeleteRefs(ctx context.Context, refs ...string) error {
	var script strings.Builder
	for _, ref := range refs {
		fmt.Fprintf(&script, "delete %s\n", ref)
	}
	_, err := r.exec(ctx, invocation{atomic: true, args: []string{"-c", quietRefs, "update-ref", "--stdin"}, stdin: strings.NewReader(script.String())})
	return err
}

// SwapRef moves a ref from old to id, or returns ErrMoved. An empty old creates it.
func (r *Repo) SwapRef(ctx context.Context, ref, old, id, reason string) error {
	_, err := r.exec(ctx, invocation{atomic: true, args: []string{"-c", durable, "update-ref", "-m", reason, ref, id, old}})
	if err != nil && r.movedFrom(ref, old) {
		return ErrMoved
	}
	return err
}

func (r *Repo) movedFrom(ref, old string) bool {
	now, _ := r.Stat(ref)
	return now.ID != old
}

// FirstBlobs lists each blob with which a path was added, in the history of the tips.
func (r *Repo) FirstBlobs(ctx context.Context, tips ...string) (map[string][]string, error) {
	commits, err := r.git(ctx, append([]string{"rev-list", "--no-merges"}, tips...)...)
	if err != nil {
		return nil, err
	}
	out, err := r.exec(ctx, invocation{stdin: strings.NewReader(commits + "\n"), args: []string{
		"diff-tree", "--stdin", "--root", "-r", "-z", "--no-commit-id", "--no-renames", "--diff-filter=A",
	}})
	blobs := map[string][]string{}
	for entry := range slices.Chunk(splitTerminated(out, "\x00"), 2) {
		if path, blob := entry[1], strings.Fields(entry[0])[3]; !slices.Contains(blobs[path], blob) {
			blobs[path] = append(blobs[path], blob)
		}
	}
	return blobs, err
}

// File is a path and its content.
type File struct {
	Path    string
	Content []byte
}

// AppendRequest is a commit that adds files to the tip of a ref.
type AppendRequest struct {
	Ref string
	// Parent is where the ref must be; empty if it must not exist.
	Parent string
	// Merge, if set, is a second parent.
	Merge   string
	Author  Identity
	Message string
	Files   []File
	// Stored are further files, whose blobs the repository has.
	Stored []Version
}

// Append makes the commit in one process, or returns ErrMoved.
func (r *Repo) Append(ctx context.Context, request AppendRequest) error {
	// A full disk or a stream that is cut short leaves a crash report behind, so git gets room and a whole file.
	if err := NeedRoom(r.CommonDir, 0); err != nil {
		return err
	}
	stream, err := os.CreateTemp("", "git-dex-")
	if err != nil {
		return err
	}
	_ = os.Remove(stream.Name())
	defer func() { _, _ = stream.Close(), os.Remove(stream.Name()) }()

	text := bufio.NewWriter(stream)
	fmt.Fprintf(text, "commit %s\ncommitter %s <%s> now\ndata %d\n%s\n",
		request.Ref, request.Author.Name, request.Author.Email, len(request.Message), request.Message)
	if request.Parent != "" {
		fmt.Fprintf(text, "from %s\n", request.Parent)
	}
	if request.Merge != "" {
		fmt.Fprintf(text, "merge %s\n", request.Merge)
	}
	for _, file := range request.Files {
		fmt.Fprintf(text, "M 100644 inline %s\ndata %d\n", file.Path, len(file.Content))
		_, _ = text.Write(file.Content) // A record may be large, and fmt would copy it.
		fmt.Fprintln(text)
	}
	for _, file := range request.Stored {
		fmt.Fprintf(text, "M 100644 %s %s\n", file.Blob, file.Path)
	}
	fmt.Fprintln(text, "done")
	if err := text.Flush(); err != nil {
		return err
	}
	if _, err := stream.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = r.exec(ctx, invocation{atomic: true, stdin: stream, args: []string{
		"-c", durable, "-c", quietRefs, "-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000", "-c", "core.ignoreCase=false",
		"fast-import", "--quiet", "--done", "--date-format=now",
	}})
	if err != nil && r.movedFrom(request.Ref, request.Parent) {
		return ErrMoved
	}
	return err
}
