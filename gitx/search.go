package gitx

import (
	"context"
	"regexp"
	"strings"
	"sync"
)

// Find lists the path and id of each wanted entry of a tree or commit, given by its id, at any depth. It remembers in
// seen, which goes with one wanted, so that the next commit costs only the directories that changed.
func (r *Repo) Find(tree string, wanted func(TreeEntry) bool, seen *sync.Map) []string {
	if found, ok := seen.Load(tree); ok {
		return found.([]string)
	}
	var found []string
	entries, _ := r.ListTree(tree, "")
	for _, entry := range entries {
		if wanted(entry) {
			found = append(found, entry.Name+" "+entry.ID)
		} else if entry.IsDir() {
			for _, inner := range r.Find(entry.ID, wanted, seen) {
				found = append(found, entry.Name+"/"+inner)
			}
		}
	}
	seen.Store(tree, found)
	return found
}

// BranchWith names a branch that has the newest commit with this whole line in its message, or returns "".
// The history of the revisions in not is left out. Of several branches it takes the first that stopped moving,
// because the others were built on top of it.
func (r *Repo) BranchWith(ctx context.Context, line string, not ...string) (string, error) {
	args := []string{"rev-list", "--max-count=1", "--ignore-missing", "--extended-regexp", "--grep=^" + regexp.QuoteMeta(line) + "$", "--branches", "--end-of-options"}
	commit, err := r.git(ctx, append(append(args, r.excluding(not)...), "--")...)
	if commit = strings.TrimSpace(commit); err != nil || commit == "" {
		return "", err
	}
	branch, err := r.git(ctx, "for-each-ref", "--count=1", "--sort=committerdate", "--format=%(refname:lstrip=2)", "--contains", commit, "refs/heads")
	return strings.TrimSpace(branch), err
}
