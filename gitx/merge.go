package gitx

import (
	"context"
	"slices"
)

// Merged is the result of a merge that touched no checkout.
type Merged struct {
	Tree string
	// Conflicts lists the paths that did not merge.
	Conflicts []string
	Clean     bool
}

// Merge merges two commits.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (Merged, error) {
	out, err := r.exec(ctx, invocation{args: []string{
		"-c", durable, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs,
	}})
	fields := slices.DeleteFunc(splitTerminated(out, "\x00"), func(field string) bool { return field == "" })
	if len(fields) == 0 || err != nil && !exitedWith(err, 1) {
		return Merged{}, err
	}
	return Merged{Tree: fields[0], Conflicts: fields[1:], Clean: err == nil}, nil
}

// Replay applies what a commit changed to another commit, as a cherry-pick does.
func (r *Repo) Replay(ctx context.Context, commit Commit, onto string) (Merged, error) {
	parent := commit.Parents[0]
	ontoTree, err := r.TreeOf(onto)
	if err != nil {
		return Merged{}, err
	}
	if parentTree, err := r.TreeOf(parent); err != nil || parentTree == ontoTree {
		return Merged{Tree: commit.Tree, Clean: true}, err
	}
	if r.growsBeside(onto, commit) {
		return r.Merge(ctx, onto, commit.ID)
	}
	// Git 2.39 cannot be told a merge base, but it finds this stand-in's parent.
	standIn, err := r.MakeCommit(ctx, CommitRequest{Tree: ontoTree, Parents: []string{parent}, Message: "Stand in for " + onto})
	if err != nil {
		return Merged{}, err
	}
	return r.Merge(ctx, standIn.ID, commit.ID)
}

// growsBeside reports whether a short, straight line leads from the commit's parent to the tip, and not through
// the commit. That parent is then their merge base.
func (r *Repo) growsBeside(tip string, commit Commit) bool {
	for range 12 {
		step, err := r.ReadCommit(tip)
		if err != nil || step.ID == commit.ID || len(step.Parents) != 1 {
			return false
		}
		if tip = step.Parents[0]; tip == commit.Parents[0] {
			return len(commit.Parents) == 1
		}
	}
	return false
}
