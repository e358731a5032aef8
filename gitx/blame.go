package gitx

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Lines is a range of lines, counted from 1, with both ends included.
type Lines struct{ First, Last int64 }

// Blame lists the commits after since that last changed these lines of a file, as tip has it.
func (r *Repo) Blame(ctx context.Context, since, tip, path string, ranges []Lines) ([]string, error) {
	var commits []string
	// A batch must fit on a command line.
	for batch := range slices.Chunk(ranges, 1000) {
		// blame.ignoreRevsFile may name a missing file, and would pass lines to a commit that did not write them.
		args := []string{"blame", "--incremental", "--no-textconv", "--no-ignore-revs-file"}
		for _, lines := range batch {
			args = append(args, fmt.Sprintf("-L%d,%d", lines.First, lines.Last))
		}
		out, err := r.git(ctx, append(args, since+".."+tip, "--", path)...)
		if err != nil {
			return nil, err
		}
		startsEntry := true
		for line := range strings.Lines(out) {
			word, _, _ := strings.Cut(line, " ")
			if startsEntry && word != since && !slices.Contains(commits, word) {
				commits = append(commits, word)
			}
			startsEntry = word == "filename"
		}
	}
	return commits, nil
}

// Touching lists the commits after since, up to tip, that changed a file.
func (r *Repo) Touching(ctx context.Context, since, tip, path string) ([]string, error) {
	out, err := r.git(ctx, "--literal-pathspecs", "rev-list", since+".."+tip, "--", path)
	return strings.Fields(out), err
}
