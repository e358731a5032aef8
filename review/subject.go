package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
)

// Limits on one review, well above real branches.
const (
	maxFiles = 10000
	// maxReadBytes limits the diff that reviewers read, and maxDiffBytes the whole, with lockfiles and generated files.
	maxReadBytes = 16 << 20
	maxDiffBytes = 64 << 20
)

// file is one changed file.
type file struct {
	gitx.Change
	// Hunks is a digest of the changed lines and their context, without line numbers.
	Hunks string `json:"hunks"`
	// Unread says that reviewers were given its name without its text.
	Unread bool `json:"unread,omitempty"`
}

// sameAs reports whether a review of the other file covers this one.
func (f file) sameAs(other file) bool {
	return f.Change == other.Change && f.Unread == other.Unread || f.Hunks == other.Hunks && f.Old.Blob != other.Old.Blob
}

// content is a change as the ledger keeps it.
type content struct {
	Base  string `json:"base"`
	Head  string `json:"head"`
	Files []file `json:"files,omitempty"`
	// Claims are the reasons given by the groups that said NO-CHANGE.
	Claims []string `json:"claims,omitempty"`
}

// keys returns a digest that a rebase keeps, and one of the exact blobs.
func (c content) keys() (hunks, blobs string) {
	loose, exact := slices.Clone(c.Claims), []string{}
	for _, f := range c.Files {
		loose, exact = append(loose, f.Hunks), append(exact, f.Old.Blob, f.New.Blob)
	}
	slices.Sort(loose)
	return ledger.Digest(loose...), ledger.Digest(exact...)
}

// subject is the change under review.
type subject struct {
	content
	commits []gitx.Commit
	// patches are kept as text, by path: parsed, they take several times the memory.
	patches map[string]string
	// omitted lists, by path, the files whose text is not pasted.
	omitted map[string]Omitted
}

func (s *subject) isEmpty() bool { return len(s.Files)+len(s.Claims) == 0 }

func readSubject(ctx context.Context, repo *gitx.Repo, base, head string) (*subject, error) {
	tooLarge := func(what string) error {
		return gitx.Usagef("the change from %s to %s has %s, which is past the limit of a review; check the base, and review it in steps with --base-ref",
			gitx.ShortID(base), gitx.ShortID(head), what)
	}
	s := &subject{content: content{Base: base, Head: head}}
	changes, err := repo.ChangesWithRenames(ctx, base, head)
	if err != nil {
		return nil, err
	}
	if len(changes) > maxFiles {
		return nil, tooLarge("more than 10,000 files")
	}
	parsed, err := repo.Patches(ctx, base, head, changes, maxDiffBytes)
	if errors.Is(err, gitx.ErrDiffTooLarge) {
		return nil, tooLarge("a diff of more than 64 MiB")
	} else if err != nil {
		return nil, err
	}
	s.omitted = omittedFiles(repo, base, changes, parsed)
	size := 0
	s.Files, s.patches = slices.Grow(s.Files, len(changes)), make(map[string]string, len(changes))
	for _, change := range changes {
		diff := parsed[change.New.Path]
		delete(parsed, change.New.Path)
		s.patches[change.New.Path] = strings.Clone(diff.Text()) // Without the room that it grew in.
		lines := hunkLines(change, diff)
		_, isOmitted := s.omitted[change.New.Path]
		place := "unread"
		if !isOmitted {
			size += len(lines)
			place = hunkPlaces(repo, base, change, diff)
		}
		s.Files = append(s.Files, file{change, ledger.Digest(change.Old.Path, change.New.Path, change.Old.Mode, change.New.Mode, lines, place), isOmitted})
	}
	if size > maxReadBytes {
		return nil, tooLarge("more than 16 MiB of diff to read")
	}
	if s.commits, err = repo.Log(ctx, gitx.LogRequest{Tip: head, Not: []string{base}, Limit: "2000"}); err != nil {
		return nil, err
	}
	for _, commit := range s.commits {
		s.Claims = append(s.Claims, ralph.Trailers(commit.Message, ralph.NoChangeTrailer)...)
	}
	return s, nil
}

// hunkPlaces counts, for each hunk, the earlier places in the base's file where it would apply as well.
// Unlike a line number, that survives a rebase; and it tells a hunk from the same one moved to a twin of its context.
func hunkPlaces(repo *gitx.Repo, base string, change gitx.Change, patch gitx.Patch) string {
	if !change.Old.HasContent() || !slices.ContainsFunc(patch.Hunks, func(hunk *gitdiff.TextFragment) bool { return hunk.OldPosition > 1 }) {
		return fmt.Sprint(make([]int, len(patch.Hunks)))
	}
	lines, positions := linesOf(repo, base, change.Old.Path), map[string][]int{}
	for i, line := range lines {
		positions[line] = append(positions[line], i)
	}
	twins := make([]int, len(patch.Hunks))
	for i, hunk := range patch.Hunks {
		start, size := int(hunk.OldPosition)-1, int(hunk.OldLines)
		if start < 1 || size == 0 || start+size > len(lines) {
			continue
		}
		for _, at := range positions[lines[start]] {
			if at >= start {
				break
			}
			if slices.Equal(lines[at:at+size], lines[start:start+size]) {
				twins[i]++
			}
		}
	}
	return fmt.Sprint(twins)
}

func hunkLines(change gitx.Change, patch gitx.Patch) string {
	if patch.Binary {
		return change.Old.Blob + change.New.Blob
	}
	var text strings.Builder
	for _, hunk := range patch.Hunks {
		text.WriteString("@@\n")
		for _, line := range hunk.Lines {
			text.WriteString(line.Op.String())
			text.WriteString(line.Line)
		}
	}
	return text.String()
}
