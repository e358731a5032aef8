package gitx_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"git-dex/gitx"
)

func TestReplaceFileNeverShowsAPart(t *testing.T) {
	const size = 64 << 10
	path := filepath.Join(t.TempDir(), "new", "note")
	var writers sync.WaitGroup
	for letter := range byte(4) {
		writers.Go(func() {
			for range 20 {
				if err := gitx.ReplaceFile(path, bytes.Repeat([]byte{'a' + letter}, size), 0o600); err != nil {
					t.Error(err)
				}
				if read, err := os.ReadFile(path); len(read) != size || bytes.Count(read, read[:1]) != size {
					t.Errorf("read %d bytes that are not one writer's: %v", len(read), err)
				}
			}
		})
	}
	writers.Wait()
}

func TestReplaceFileLeavesNoDraft(t *testing.T) {
	dir := t.TempDir()
	if err := gitx.ReplaceFile(filepath.Join(dir, "taken", "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if gitx.ReplaceFile(filepath.Join(dir, "taken"), nil, 0o600) == nil {
		t.Error("a directory was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}
