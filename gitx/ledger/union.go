package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"

	"git-dex/gitx"
)

// union is what it takes to give two ledgers the same records.
type union struct {
	// ours and theirs are the tips.
	ours, theirs string
	// take lists the records that we lack, and give counts those that they lack.
	take []gitx.Version
	give int
	// rewritten lists the paths at which the two differ.
	rewritten []string
}

// unite compares two ledgers as they stand, so a record that one side deleted comes back.
// It refuses to carry a damaged record either way, or to put anything in the place of one.
func (l *Ledger) unite(ctx context.Context, ours, theirs *View) (union, error) {
	u := union{ours: ours.tip, theirs: theirs.tip}
	changes, err := l.repo.Changes(ctx, cmp.Or(ours.tip, l.repo.EmptyTree()), cmp.Or(theirs.tip, l.repo.EmptyTree()))
	if err != nil {
		return u, err
	}
	var disputed []gitx.Change
	dirs := map[string]bool{}
	for _, change := range changes {
		if err := cmp.Or(theirs.vet(change.New), ours.vet(change.Old)); err != nil {
			return u, err
		}
		switch {
		case !change.Old.Exists():
			u.take = append(u.take, change.New)
		case change.New.Exists():
			disputed = append(disputed, change)
		case change.Old.Path != formatFile:
			u.give++
		}
		for dir := path.Dir(change.New.Path); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	for _, change := range changes {
		if dirs[change.New.Path] {
			return u, theirs.damaged(change.New.Path, errors.New("it is a file on one side and a directory on the other"))
		}
	}
	if len(disputed) == 0 {
		return u, nil
	}
	first, err := l.repo.FirstBlobs(ctx, ours.tip, theirs.tip)
	for _, change := range disputed {
		// The record as it was first written wins, in every clone alike. If history cannot tell, ours stays.
		if u.rewritten = append(u.rewritten, change.New.Path); slices.Equal(first[change.New.Path], []string{change.New.Blob}) {
			u.take = append(u.take, change.New)
		} else {
			u.give++
		}
	}
	return u, err
}

// vet checks what holds for a record of any kind.
func (v *View) vet(record gitx.Version) error {
	if !record.Exists() {
		return nil
	}
	if record.Mode != "100644" || !validPath(record.Path) {
		return v.damaged(record.Path, errors.New("it is not a plain file with a plain name"))
	}
	blob, err := v.objects.read(record.Blob)
	switch {
	case err != nil:
		return v.damaged(record.Path, err)
	case path.Ext(record.Path) == ".json" && !json.Valid(blob.Content):
		return v.damaged(record.Path, errors.New("it is not JSON"))
	}
	return nil
}
