package gitx

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// RemoteBranch is a branch of a remote.
type RemoteBranch struct{ Remote, Branch string }

func (b RemoteBranch) String() string { return b.Remote + "/" + b.Branch }

// Tracked returns the branch that a remote-tracking ref is a copy of.
func (r *Repo) Tracked(ref string) (RemoteBranch, bool) {
	name, isTracking := strings.CutPrefix(ref, "refs/remotes/")
	for at := strings.LastIndex(name, "/"); isTracking && at > 0; at = strings.LastIndex(name[:at], "/") {
		if r.Config.Get("remote."+name[:at]+".url") != "" {
			return RemoteBranch{name[:at], name[at+1:]}, true
		}
	}
	return RemoteBranch{}, false
}

// PushTarget is where `git push` would send a branch: under its own name, unless push.default says otherwise.
func (r *Repo) PushTarget(branch string) (to RemoteBranch, found bool) {
	own := func(key string) string { return r.Config.Get("branch." + branch + "." + key) }
	tracked := own("remote")
	if tracked == "." {
		tracked = ""
	}
	to = RemoteBranch{cmp.Or(own("pushremote"), r.Config.Get("remote.pushdefault"), tracked, "origin"), branch}
	if mode := r.Config.Get("push.default"); (mode == "upstream" || mode == "tracking") && to.Remote == tracked && own("merge") != "" {
		to.Branch = ShortRef(own("merge"))
	}
	return to, to.Remote != "origin" || r.Config.Get("remote.origin.url") != ""
}

// RemoteTip asks the remote where a branch is now; "" if it has none.
func (r *Repo) RemoteTip(ctx context.Context, of RemoteBranch) (string, error) {
	ref, where := BranchRef(of.Branch), cmp.Or(r.Config.Get("remote."+of.Remote+".pushurl"), of.Remote)
	out, err := r.exec(ctx, invocation{foreground: true, args: []string{"ls-remote", "--end-of-options", where, ref}})
	for line := range strings.Lines(out) {
		if id, found := strings.CutSuffix(line, "\t"+ref+"\n"); found {
			return id, err
		}
	}
	return "", err
}

// EverHad reports whether a commit is, or by the reflog ever was, in a branch's history.
func (r *Repo) EverHad(ctx context.Context, branch, commit string) (bool, error) {
	if _, err := r.Resolve(commit); errors.Is(err, ErrNotFound) {
		return false, nil
	}
	past, err := r.git(ctx, "rev-list", "--walk-reflogs", BranchRef(branch), "--")
	if err != nil {
		return false, err
	}
	revisions := slices.Concat([]string{commit, BranchRef(branch)}, strings.Fields(past))
	missing, err := r.exec(ctx, invocation{
		args: []string{"rev-list", "--max-count=1", "--stdin"}, stdin: strings.NewReader(strings.Join(revisions, "\n^") + "\n"),
	})
	return missing == "", err
}

// IsSigned reports whether a commit carries a signature, good or not.
func (r *Repo) IsSigned(commit string) bool {
	object, _ := r.Read(commit, 1<<20)
	headers, _, _ := strings.Cut(string(object.Content), "\n\n")
	return strings.Contains(headers, "\ngpgsig")
}
