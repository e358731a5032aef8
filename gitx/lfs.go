package gitx

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxPointerSize is the size that the LFS specification allows a pointer file.
const maxPointerSize = 1024

// ImportLFS copies the content behind new LFS pointers into the user's repository.
func (c Clone) ImportLFS(ctx context.Context, changes []Change) error {
	store := c.repo.lfsStore()
	for _, change := range changes {
		oid := c.repo.lfsPointer(change.New)
		if oid == "" {
			continue
		}
		name := lfsName(oid)
		if _, err := os.Stat(filepath.Join(store, name)); err == nil {
			continue
		}
		if err := c.copyLFS(ctx, ".git/lfs/"+name, filepath.Join(store, name), oid); err != nil {
			return fmt.Errorf("bring in the LFS content of %q: %w", change.New.Path, err)
		}
	}
	return nil
}

// addLFS gathers the content of a commit's pointers. What the user never downloaded stays a pointer.
func (c Clone) addLFS(ctx context.Context, d *delivery, commit string) error {
	store := c.repo.lfsStore()
	if !holdsLFS(store) {
		return nil
	}
	changes, err := c.repo.Changes(ctx, cmp.Or(c.Mirror.scanned, c.repo.EmptyTree()), commit)
	added := map[string]bool{}
	for _, change := range changes {
		oid := c.repo.lfsPointer(change.New)
		if oid == "" || c.Mirror.lfs[oid] || added[oid] {
			continue
		}
		file := filepath.Join(store, lfsName(oid))
		if _, err := os.Stat(file); err == nil {
			added[oid], d.lfs = true, append(d.lfs, oid)
			d.parcel = append(d.parcel, Item{Name: topFolder + "/lfs/" + lfsName(oid), Source: file})
		}
	}
	return err
}

func lfsName(oid string) string { return "objects/" + oid[:2] + "/" + oid[2:4] + "/" + oid }

func (r *Repo) lfsStore() string { return cmp.Or(r.movedLFSStore(), filepath.Join(r.CommonDir, "lfs")) }

func holdsLFS(store string) bool {
	entries, _ := os.ReadDir(filepath.Join(store, "objects"))
	return len(entries) > 0
}

// movedLFSStore is the directory that lfs.storage names, or "".
func (r *Repo) movedLFSStore() string {
	store := r.Config.Get("lfs.storage")
	if store == "" || filepath.IsAbs(store) {
		return store
	}
	return filepath.Join(r.CommonDir, store)
}

// lfsPointer returns the id that a pointer file holds, or "".
func (r *Repo) lfsPointer(version Version) string {
	if !version.HasContent() {
		return ""
	}
	if object, err := r.Stat(version.Blob); err != nil || object.Size >= maxPointerSize {
		return ""
	}
	object, _ := r.Read(version.Blob, maxPointerSize)
	header, rest, _ := strings.Cut(string(object.Content), "\noid sha256:")
	oid, _, _ := strings.Cut(rest, "\n")
	if raw, err := hex.DecodeString(oid); err != nil || len(raw) != sha256.Size || !strings.HasPrefix(header, "version https://git-lfs") {
		return ""
	}
	return oid
}

func (c Clone) copyLFS(ctx context.Context, from, to, oid string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(to), "incoming-")
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	hash := sha256.New()
	// A pointer with no content is only text, such as a test's fixture.
	_, err = c.run(ctx, Script{Name: "LFS", Source: `[ -e "$1" ] || exit 10; cat "$1"`, Args: []string{from}, Stdout: io.MultiWriter(file, hash)})
	switch {
	case exitedWith(err, 10):
		return nil
	case err != nil:
		return err
	case hex.EncodeToString(hash.Sum(nil)) != oid:
		return fmt.Errorf("it does not match its id %s", oid)
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(file.Name(), to)
}
