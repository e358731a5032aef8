package hooks

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"git-dex/gitx"
)

// Push is what git is about to send.
type Push struct {
	// Remote is a remote's name, or a URL.
	Remote  string
	Updates []Update
}

// Update is one ref of a push. An id is empty where the ref does not exist.
type Update struct {
	LocalRef, LocalID, RemoteRef, RemoteID string
}

// ReadPush reads the lines that git gives a pre-push hook. If there are none, it reads
// the variables of pre-commit, which keeps those lines from the hooks that it runs.
func ReadPush(remote string, stdin io.Reader, getenv func(string) string) (Push, error) {
	push := Push{Remote: cmp.Or(remote, getenv("PRE_COMMIT_REMOTE_NAME"))}
	text, err := io.ReadAll(stdin)
	if err != nil {
		return push, err
	}
	// The local ref is as the user typed it, so it may hold spaces.
	shape := regexp.MustCompile(`^(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$`)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		fields := shape.FindStringSubmatch(line)
		if fields == nil {
			return push, gitx.Usagef("%.80q is not a line that git gives a pre-push hook; pass the hook's standard input on unchanged", line)
		}
		push.Updates = append(push.Updates, Update{fields[1], existing(fields[2]), fields[3], existing(fields[4])})
	}
	localRef := getenv("PRE_COMMIT_LOCAL_BRANCH")
	// pre-commit names no commits when the push starts at the root.
	if id := cmp.Or(getenv("PRE_COMMIT_TO_REF"), localRef); push.Updates == nil && id != "" {
		push.Updates = []Update{{localRef, existing(id), getenv("PRE_COMMIT_REMOTE_BRANCH"), existing(getenv("PRE_COMMIT_FROM_REF"))}}
	}
	return push, nil
}

// existing turns git's id of all zeros into "".
func existing(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// carriesCode is false for a deletion, and for refs that hold records.
func (u Update) carriesCode() bool {
	return u.LocalID != "" && !strings.HasPrefix(u.RemoteRef, "refs/dex/") && !strings.HasPrefix(u.RemoteRef, "refs/notes/")
}

func (u Update) isTag() bool { return strings.HasPrefix(u.RemoteRef, "refs/tags/") }
