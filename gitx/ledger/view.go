package ledger

import (
	"encoding/json"
	"errors"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"git-dex/gitx"
)

// View is the ledger at one moment. It is for one goroutine.
type View struct {
	ref, tip string
	objects  objects
	trees    map[string]*object.Tree
}

// View reads the ledger as it is now. It refuses one of a newer format.
func (l *Ledger) View() (*View, error) { return l.viewAt(Ref) }

func (l *Ledger) viewAt(ref string) (*View, error) {
	view := &View{ref: ref, objects: objects{repo: l.repo}, trees: map[string]*object.Tree{".": {}}}
	tip, err := l.repo.Stat(ref)
	if errors.Is(err, gitx.ErrNotFound) {
		return view, nil
	} else if err != nil {
		return nil, err
	}
	if tip.Type != "commit" {
		return nil, view.damaged(formatFile, errors.New("the ref is not a commit"))
	}
	commit, err := l.repo.ReadCommit(tip.ID)
	if err != nil {
		return nil, err
	}
	view.tip = commit.ID
	if view.trees["."], err = object.GetTree(view.objects, plumbing.NewHash(commit.Tree)); err != nil {
		return nil, view.damaged(".", err)
	}
	text, err := view.Text(formatFile)
	if err != nil {
		return nil, err
	}
	version, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return nil, view.damaged(formatFile, err)
	}
	if version > formatVersion {
		return nil, gitx.Usagef("the ledger (%s) has format %d, and this git-dex reads format %d; upgrade git-dex", ref, version, formatVersion)
	}
	catchUp(commit.Message)
	return view, nil
}

// Damaged is the error for a record that cannot be read.
func Damaged(path string, cause error) error { return (&View{ref: Ref}).damaged(path, cause) }

func (v *View) damaged(path string, cause error) error {
	return gitx.Usagef("the ledger's record %s is damaged (%w), and was left as it is; `%s` shows how it came to be",
		path, cause, gitx.Quote("git", "log", "-p", strings.TrimPrefix(v.ref, "refs/"), "--", path))
}

// tree returns an empty tree for a directory that does not exist.
func (v *View) tree(dir string) (*object.Tree, error) {
	if tree, ok := v.trees[dir]; ok {
		return tree, nil
	}
	if path.IsAbs(dir) { // One record can name another.
		return nil, v.damaged(dir, errors.New("no record has such a path"))
	}
	parent, err := v.tree(path.Dir(dir))
	if err != nil {
		return nil, err
	}
	tree := &object.Tree{}
	if entry, err := parent.FindEntry(path.Base(dir)); err == nil {
		if tree, err = object.GetTree(v.objects, entry.Hash); err != nil {
			return nil, v.damaged(dir, err)
		}
	}
	v.trees[dir] = tree
	return tree, nil
}

// List returns the names in a directory, sorted; stamped names come oldest first.
func (v *View) List(dir string) ([]string, error) {
	tree, err := v.tree(dir)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(tree.Entries))
	for i, entry := range tree.Entries {
		names[i] = entry.Name
	}
	return names, nil
}

func (v *View) read(record string) ([]byte, error) {
	tree, err := v.tree(path.Dir(record))
	if err != nil {
		return nil, err
	}
	entry, err := tree.FindEntry(path.Base(record))
	if err != nil {
		return nil, v.damaged(record, object.ErrFileNotFound)
	}
	blob, err := v.objects.read(entry.Hash.String())
	if err == nil && blob.Type != "blob" {
		err = object.ErrFileNotFound
	}
	if err != nil {
		return nil, v.damaged(record, err)
	}
	return blob.Content, nil
}

// Text returns a record's content.
func (v *View) Text(record string) (string, error) {
	content, err := v.read(record)
	return string(content), err
}

// Decode reads a JSON record.
func Decode[T any](v *View, record string) (T, error) {
	var value T
	content, err := v.read(record)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(content, &value); err != nil {
		return value, v.damaged(record, err)
	}
	return value, nil
}

// DecodeAll reads the JSON records of a directory whose names end in suffix, oldest first.
func DecodeAll[T any](v *View, dir, suffix string) ([]T, error) {
	names, err := v.List(dir)
	if err != nil {
		return nil, err
	}
	var values []T
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			value, err := Decode[T](v, dir+"/"+name)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
	}
	return values, nil
}

// Newest yields the JSON records of a journal, newest first. It stops after an error.
func Newest[T any](v *View, journal string) iter.Seq2[T, error] {
	return NewestNamed[T](v, journal, func(string) bool { return true })
}

// NewestNamed is Newest, but reads only the records whose names are wanted.
func NewestNamed[T any](v *View, journal string, wanted func(name string) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		days, err := v.List(journal)
		if err != nil {
			yield(none, err)
		}
		for _, day := range slices.Backward(days) {
			names, err := v.List(journal + "/" + day)
			if err != nil {
				yield(none, err)
				return
			}
			for _, name := range slices.Backward(names) {
				if !wanted(name) {
					continue
				}
				if value, err := Decode[T](v, journal+"/"+day+"/"+name); !yield(value, err) || err != nil {
					return
				}
			}
		}
	}
}
