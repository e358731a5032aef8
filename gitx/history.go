package gitx

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// History lists the commits of revisions as a user types them for git log, newest first. A negative limit keeps all.
func (r *Repo) History(ctx context.Context, revisions []string, limit int) ([]Commit, error) {
	commits, err := r.listCommits(ctx, append([]string{"--max-count=" + strconv.Itoa(limit), "--end-of-options"}, revisions...))
	if exitedWith(err, 128) {
		return nil, Usagef("cannot list %q (%w); name a branch, a commit or a range such as main..HEAD", strings.Join(revisions, " "), err)
	}
	return commits, err
}

// Time is when the commit was written, in the author's zone.
func (a Author) Time() time.Time {
	seconds, offset, _ := strings.Cut(a.Date, " ")
	unix, _ := strconv.ParseInt(seconds, 10, 64)
	zone, _ := time.Parse("-0700", offset)
	return time.Unix(unix, 0).In(zone.Location())
}

// Touched maps each path to those of the commits that change it, in their order. Merges change nothing.
func (r *Repo) Touched(ctx context.Context, commits []Commit) (map[string][]string, error) {
	var ids strings.Builder
	for _, commit := range commits {
		ids.WriteString(commit.ID + "\n")
	}
	out, err := r.exec(ctx, invocation{args: []string{"diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-renames"}, stdin: strings.NewReader(ids.String())})
	touched, commit := map[string][]string{}, ""
	for fields := splitTerminated(out, "\x00"); len(fields) > 1; fields = fields[1:] {
		if strings.HasPrefix(fields[0], ":") {
			fields = fields[1:]
			touched[fields[0]] = append(touched[fields[0]], commit)
		} else {
			commit = fields[0]
		}
	}
	return touched, err
}
