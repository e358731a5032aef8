package ralph

import (
	"os"
	"path/filepath"

	"git-dex/gitx"
)

// checkoutFile is in a repository's state directory, and holds the path of its checkout.
const checkoutFile = "checkout"

// Known is a repository in which the user has run git-dex. It may be gone.
type Known struct{ Checkout, StateDir string }

// enlist makes the repository known, by its main checkout where possible, since linked ones come and go.
func (e *Engine) enlist() error {
	checkout := e.Repo.Root
	if filepath.Base(e.Repo.CommonDir) == ".git" {
		checkout = filepath.Dir(e.Repo.CommonDir)
	}
	return gitx.ReplaceFile(filepath.Join(e.StateDir, checkoutFile), []byte(checkout), 0o600)
}

// KnownRepositories lists those that have a state directory.
func KnownRepositories() ([]Known, error) {
	home, err := StateHome()
	if err != nil {
		return nil, err
	}
	var known []Known
	entries, _ := os.ReadDir(home) // It is missing before the first run.
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		if checkout, _ := os.ReadFile(filepath.Join(dir, checkoutFile)); len(checkout) > 0 {
			known = append(known, Known{string(checkout), dir})
		}
	}
	return known, nil
}
