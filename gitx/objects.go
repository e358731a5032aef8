package gitx

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// ErrNotFound means that a name leads to no object.
var ErrNotFound = errors.New("no such object")

// Object is a git object. Content is nil unless it was asked for.
type Object struct {
	ID, Type string
	Size     int64
	Content  []byte
}

// objectReader is one long-lived `git cat-file`: a look-up costs a twentieth of a process.
type objectReader struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func (o *objectReader) start(r *Repo) (err error) {
	cmd := r.command(context.Background(), invocation{args: []string{"cat-file", "--batch-command"}})
	if o.requests, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	o.cmd, o.replies = cmd, bufio.NewReaderSize(stdout, 64<<10)
	return nil
}

func (o *objectReader) stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopLocked()
}

func (o *objectReader) stopLocked() {
	if o.cmd != nil {
		_ = o.requests.Close()
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}

// lookUp reads at most limit bytes of the object's content.
func (r *Repo) lookUp(name string, limit int64) (Object, error) {
	if name == "" || strings.ContainsAny(name, "\n\x00") {
		return Object{}, ErrNotFound
	}
	o := &r.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd == nil {
		if err := o.start(r); err != nil {
			return Object{}, err
		}
	}
	object, err := o.exchange(name, limit)
	if err != nil && !errors.Is(err, ErrNotFound) {
		// git dies on some names, such as the upstream of a branch that has none.
		o.stopLocked()
		if _, tooOld := r.Version(context.Background()); tooOld != nil {
			return Object{}, tooOld
		}
		return Object{}, fmt.Errorf("git cannot read %q: %w", name, err)
	}
	return object, err
}

func (o *objectReader) exchange(name string, limit int64) (Object, error) {
	verb := "contents "
	if limit == 0 {
		verb = "info "
	}
	if _, err := io.WriteString(o.requests, verb+name+"\n"); err != nil {
		return Object{}, err
	}
	header, err := o.replies.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil || len(fields) != 3 {
		return Object{}, ErrNotFound
	}
	object := Object{ID: fields[0], Type: fields[1], Size: size}
	if limit == 0 {
		return object, nil
	}
	object.Content = make([]byte, min(size, limit))
	if _, err := io.ReadFull(o.replies, object.Content); err != nil {
		return Object{}, err
	}
	_, err = io.CopyN(io.Discard, o.replies, size-int64(len(object.Content))+1)
	return object, err
}

// Stat describes the object with this name, such as an id or "HEAD:go.mod".
func (r *Repo) Stat(name string) (Object, error) { return r.lookUp(name, 0) }

// Read returns the object with at most limit bytes of its content.
func (r *Repo) Read(name string, limit int64) (Object, error) { return r.lookUp(name, limit) }

// Resolve returns the id of the commit that a revision names.
func (r *Repo) Resolve(revision string) (string, error) {
	object, err := r.Stat(revision + "^{commit}")
	return object.ID, err
}

// TreeOf returns the id of a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) {
	object, err := r.Stat(commit + "^{tree}")
	return object.ID, err
}

// EmptyTree is the base of a range that starts at the root commit.
func (r *Repo) EmptyTree() string {
	if r.objectFormat == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// TreeEntry is one name in a tree.
type TreeEntry struct{ Mode, Name, ID string }

// IsDir reports whether the entry is a tree.
func (e TreeEntry) IsDir() bool { return e.Mode == "40000" }

// ParseTree splits the content of a tree object.
func (r *Repo) ParseTree(content []byte) []TreeEntry {
	var entries []TreeEntry
	width := len(r.EmptyTree()) / 2
	for {
		header, rest, _ := bytes.Cut(content, []byte{0})
		if len(rest) < width {
			return entries
		}
		mode, name, _ := strings.Cut(string(header), " ")
		entries = append(entries, TreeEntry{mode, name, hex.EncodeToString(rest[:width])})
		content = rest[width:]
	}
}

// ListTree lists one directory of a commit or tree; "" is the top.
func (r *Repo) ListTree(treeish, dir string) ([]TreeEntry, error) {
	object, err := r.Read(treeish+":"+dir, 1<<30)
	if err == nil && object.Type != "tree" {
		err = ErrNotFound
	}
	return r.ParseTree(object.Content), err
}

// WithContent returns a tree like the given one, in which an existing file has new content.
func (r *Repo) WithContent(ctx context.Context, tree, path string, content []byte) (string, error) {
	entries, err := r.ListTree(tree, "")
	if err != nil {
		return "", err
	}
	name, rest, nested := strings.Cut(path, "/")
	var listing strings.Builder
	for _, entry := range entries {
		switch {
		case entry.Name == name && nested:
			entry.ID, err = r.WithContent(ctx, entry.ID, rest, content)
		case entry.Name == name:
			entry.ID, err = r.StoreText(ctx, string(content))
		}
		if err != nil {
			return "", err
		}
		kind := "blob"
		if entry.IsDir() {
			kind = "tree"
		} else if entry.Mode == ModeSubmodule {
			kind = "commit"
		}
		fmt.Fprintf(&listing, "%s %s %s\t%s\x00", entry.Mode, kind, entry.ID, entry.Name)
	}
	return r.write(ctx, strings.NewReader(listing.String()), "mktree", "-z", "--missing")
}

// StoreText makes a blob that no ref holds, and returns its id.
func (r *Repo) StoreText(ctx context.Context, text string) (string, error) {
	return r.write(ctx, strings.NewReader(text), "hash-object", "-w", "--stdin")
}

// write runs a command that stores its input as an object, and returns the id.
func (r *Repo) write(ctx context.Context, input io.Reader, args ...string) (string, error) {
	out, err := r.exec(ctx, invocation{args: append([]string{"-c", durable}, args...), stdin: input})
	return strings.TrimSpace(out), err
}

// durable makes git sync what it writes, so that a ref cannot outlive its objects in a power cut.
const durable = "core.fsync=committed,reference"
