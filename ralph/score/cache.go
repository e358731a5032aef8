package score

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

const (
	// cacheFile gets a new number when a fact changes its meaning.
	cacheFile = "scores-1"
	maxRecord = 64 << 20
)

// cache holds the facts of the ledger's commit Tip, by their records' paths.
type cache struct {
	Tip   string
	Facts map[string]fact
}

func load(ctx context.Context, repo *gitx.Repo, stateDir string) (map[string]fact, error) {
	if _, err := ledger.Open(repo).View(); err != nil { // It refuses a newer format.
		return nil, err
	}
	tip, err := repo.Resolve(ledger.Ref)
	if errors.Is(err, gitx.ErrNotFound) {
		return map[string]fact{}, nil
	} else if err != nil {
		return nil, err
	}
	known := readCache(stateDir)
	if known.Tip == tip {
		return known.Facts, nil
	}
	if _, err := repo.Stat(known.Tip); err != nil {
		known = cache{repo.EmptyTree(), map[string]fact{}}
	}
	changes, err := repo.Changes(ctx, known.Tip, tip)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		record := change.New.Path
		delete(known.Facts, record)
		read := readerOf(record)
		if read == nil || !change.New.HasContent() {
			continue
		}
		blob, err := repo.Read(change.New.Blob, maxRecord)
		if err == nil {
			known.Facts[record], err = read(record, blob.Content)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, ledger.Damaged(record, err)
		}
	}
	known.Tip = tip
	_ = known.write(stateDir) // Without it, the next reading is only slower.
	return known.Facts, nil
}

// readCache returns an empty cache for one that is missing or broken.
func readCache(stateDir string) cache {
	file, err := os.Open(filepath.Join(stateDir, cacheFile))
	if err != nil {
		return cache{}
	}
	defer file.Close()
	known := cache{Facts: map[string]fact{}}
	if gob.NewDecoder(file).Decode(&known) != nil {
		return cache{}
	}
	return known
}

func (c cache) write(stateDir string) error {
	var content bytes.Buffer
	if err := errors.Join(os.MkdirAll(stateDir, 0o700), gob.NewEncoder(&content).Encode(c)); err != nil {
		return err
	}
	return gitx.ReplaceFile(filepath.Join(stateDir, cacheFile), content.Bytes(), 0o600)
}
