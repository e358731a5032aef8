package gitx

import (
	"context"
	"errors"
	"fmt"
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
