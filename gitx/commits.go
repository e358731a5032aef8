package gitx

import (
	"context"
	"strings"
)

// Commit is a commit as history lists it.
type Commit struct {
	ID, Tree string
	Parents  []string
	Author   Author
	Message  string
}

// Author is who wrote a commit, and when, in git's raw date format.
type Author struct {
	Identity
	Date string
}

// Subject is the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// LogRequest selects commits.
type LogRequest struct {
	Tip string
	// Not lists commits whose history is left out. Unknown ones are ignored.
	Not []string
	// Containing keeps only commits whose message holds this text.
	Containing string
	// Limit keeps only so many of the newest; "" keeps all.
	Limit string
}

// Log lists commits, parents first.
func (r *Repo) Log(ctx context.Context, request LogRequest) ([]Commit, error) {
	args := []string{"--reverse", "--topo-order", "--ignore-missing"}
	if request.Containing != "" {
		args = append(args, "--fixed-strings", "--grep="+request.Containing)
	}
	if request.Limit != "" {
		args = append(args, "--max-count="+request.Limit)
	}
	args = append(args, "--end-of-options", request.Tip)
	return r.listCommits(ctx, append(args, r.excluding(request.Not)...))
}

func (r *Repo) excluding(revisions []string) (args []string) {
	for _, not := range revisions {
		if not != "" && not != r.EmptyTree() {
			args = append(args, "^"+not)
		}
	}
	return args
}

func (r *Repo) listCommits(ctx context.Context, selection []string) ([]Commit, error) {
	args := append([]string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
		"--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00"}, selection...)
	out, err := r.exec(ctx, invocation{args: append(args, "--")})
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, record := range splitTerminated(out, "\x00\n") {
		f := strings.SplitN(record, "\x00", 7)
		if len(f) == 7 {
			commits = append(commits, Commit{f[0], f[1], strings.Fields(f[2]), Author{Identity{f[3], f[4]}, f[5]}, f[6]})
		}
	}
	return commits, nil
}

// ReadCommit returns one commit. It starts no process.
func (r *Repo) ReadCommit(revision string) (Commit, error) {
	object, err := r.Read(revision+"^{commit}", 1<<30)
	if err != nil {
		return Commit{}, err
	}
	headers, message, _ := strings.Cut(string(object.Content), "\n\n")
	commit := Commit{ID: object.ID, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			commit.Tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		case "author":
			commit.Author.Name, value, _ = strings.Cut(value, " <")
			commit.Author.Email, commit.Author.Date, _ = strings.Cut(value, "> ")
		}
	}
	return commit, nil
}

// CommitRequest is a commit to make. No ref moves and no hook runs.
type CommitRequest struct {
	Tree    string
	Parents []string
	Message string
	// Author is the user, now, unless set.
	Author Author
	// Public marks a commit that is meant for a branch. It is signed if the repository signs.
	Public bool
}

// MakeCommit stores a commit.
func (r *Repo) MakeCommit(ctx context.Context, request CommitRequest) (Commit, error) {
	in := invocation{
		args:  []string{"-c", durable, "-c", "i18n.commitEncoding=UTF-8", "commit-tree", request.Tree},
		stdin: strings.NewReader(strings.ReplaceAll(strings.TrimSpace(request.Message), "\x00", "") + "\n"),
	}
	for _, parent := range request.Parents {
		in.args = append(in.args, "-p", parent)
	}
	if request.Public && r.Signs() {
		in.args, in.foreground = append(in.args, "-S"), true
	}
	if author := request.Author; author.Name != "" {
		in.env = []string{"GIT_AUTHOR_NAME=" + author.Name, "GIT_AUTHOR_EMAIL=" + author.Email, "GIT_AUTHOR_DATE=@" + author.Date}
	}
	out, err := r.exec(ctx, in)
	if err != nil {
		return Commit{}, err
	}
	return r.ReadCommit(strings.TrimSpace(out))
}

// Signs reports whether the repository signs its commits.
func (r *Repo) Signs() bool { return r.Config.Enabled("commit.gpgsign") }
