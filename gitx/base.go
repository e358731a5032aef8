package gitx

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Trunk is the default branch.
type Trunk struct {
	// Branch is its name, such as "main"; empty if the repository has none.
	Branch string
	// Ref is the freshest copy: its upstream if there is one.
	Ref string
}

// Trunk finds the default branch: the one that a remote's HEAD names, else one with a usual name.
// Once found, it stays the same for the Repo.
func (r *Repo) Trunk(ctx context.Context) (Trunk, error) {
	if known := r.trunk.Load(); known != nil {
		return *known, nil
	}
	trunk, err := r.findTrunk(ctx)
	if trunk.Ref != "" {
		r.trunk.Store(&trunk)
	}
	return trunk, err
}

func (r *Repo) findTrunk(ctx context.Context) (Trunk, error) {
	names := []string{"main", "master", "develop", "trunk"}
	if preferred := r.Config.Get("init.defaultbranch"); preferred != "" {
		names = slices.Insert(names, 0, preferred)
	}
	patterns := []string{"refs/remotes/*/HEAD"}
	for _, name := range names {
		patterns = append(patterns, BranchRef(name), "refs/remotes/origin/"+name)
	}
	refs, err := r.Refs(ctx, patterns...)
	if err != nil {
		return Trunk{}, err
	}
	find := func(name string) Ref {
		at := slices.IndexFunc(refs, func(ref Ref) bool { return ref.Name == name })
		if at < 0 {
			return Ref{}
		}
		return refs[at]
	}
	remoteHead := find("refs/remotes/origin/HEAD")
	if at := slices.IndexFunc(refs, func(ref Ref) bool { return ref.Target != "" }); remoteHead.Target == "" && at >= 0 {
		remoteHead = refs[at]
	}
	if remoteHead.Target != "" {
		names = []string{strings.TrimPrefix(remoteHead.Target, strings.TrimSuffix(remoteHead.Name, "HEAD"))}
	}
	for _, name := range names {
		local := find(BranchRef(name))
		for _, candidate := range []string{local.Upstream, remoteHead.Target, "refs/remotes/origin/" + name, local.Name} {
			if _, err := r.Resolve(candidate); candidate != "" && err == nil {
				return Trunk{name, candidate}, nil
			}
		}
	}
	return Trunk{}, nil
}

// ShortRef is a ref's name as people write it.
func ShortRef(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
}

// ShortID abbreviates an object id for display.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// MergeBase returns "" if the commits share no history.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if a == b {
		return a, nil
	}
	out, err := r.git(ctx, "merge-base", "--end-of-options", a, b)
	if exitedWith(err, 1) {
		return "", nil
	}
	return out, err
}

// IsAncestor reports whether a is b or comes before it. Both are ids.
func (r *Repo) IsAncestor(ctx context.Context, a, b string) (bool, error) {
	base, err := r.MergeBase(ctx, a, b)
	return base == a, err
}

// IsShallow reports whether history has been cut off.
func (r *Repo) IsShallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

// Outgoing is the part of a commit's history that a remote lacks.
type Outgoing struct {
	Commits map[string]bool
	// Footing lists the commits that those are built on and the remote has. It is empty if they start at a root.
	Footing []string
}

// Outgoing leaves out the history of the remote's tracking branches, and of the known revisions that exist here.
func (r *Repo) Outgoing(ctx context.Context, head, remote string, known []string) (Outgoing, error) {
	args := []string{"rev-list", "--boundary", "--topo-order", "--ignore-missing", head, "--not"}
	if remote != "" {
		args = append(args, "--remotes="+remote)
	}
	out, err := r.git(ctx, slices.Concat(args, []string{"--end-of-options"}, known, []string{"--"})...)
	outgoing := Outgoing{Commits: map[string]bool{}}
	for line := range strings.FieldsSeq(out) {
		if id, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			outgoing.Footing = append(outgoing.Footing, id)
		} else {
			outgoing.Commits[id] = true
		}
	}
	return outgoing, err
}
