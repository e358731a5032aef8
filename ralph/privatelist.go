package ralph

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"git-dex/gitx"
)

// privateList is the path of a JSON array that only this user reads, and that several processes may change.
type privateList[T any] string

func (path privateList[T]) read() (items []T, err error) {
	content, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, &items); err != nil {
		return nil, gitx.Usagef("%s is damaged (%v); mend or delete it", path, err)
	}
	return items, nil
}

func (path privateList[T]) change(edit func([]T) ([]T, error)) error {
	file := string(path)
	lock := flock.New(file + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), lock.Lock()); err != nil {
		return fmt.Errorf("lock %s: %w", file, err)
	}
	defer func() { _ = lock.Unlock() }()
	items, err := path.read()
	if err != nil {
		return err
	}
	if items, err = edit(items); err != nil {
		return err
	}
	content, err := json.MarshalIndent(items, "", "  ")
	if err != nil {
		return err
	}
	return gitx.ReplaceFile(file, append(content, '\n'), 0o600)
}
