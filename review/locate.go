package review

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// linesOf reads a file of a commit. It returns nil for one that is not there.
func linesOf(repo *gitx.Repo, commit, name string) []string {
	if name == "" || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "./") {
		return nil
	}
	object, err := repo.Read(commit+":"+name, 16<<20)
	if err != nil || object.Type != "blob" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(object.Content), "\n"), "\n")
}

func anchorOf(line string) string { return ledger.Digest(strings.TrimSpace(line))[:8] }

// locate checks a new finding against the diff and the tree, and gives it its id. One that points nowhere is kept, and marked.
func (s *subject) locate(repo *gitx.Repo, f Finding, workspace string) Finding {
	f.File = s.resolvePath(repo, f.File, workspace)
	patch, changed := s.patches[f.File]
	switch lines := linesOf(repo, s.Head, f.File); {
	case lines == nil && !changed:
		f.Misplaced = "there is no such file"
	case f.Line > len(lines) && lines != nil:
		f.Misplaced = fmt.Sprintf("the file ends at line %d", len(lines))
	case f.Line > 0 && lines != nil:
		f.Anchor = anchorOf(lines[f.Line-1])
		if !shows(patch, f.Line) {
			f.Misplaced = "the line is outside the diff"
		}
		// Identical lines, such as two `return err`, are told apart by their order.
		if twins := countTwins(lines[:f.Line-1], lines[f.Line-1]); twins > 0 {
			f.ID = fmt.Sprint(twins)
		}
	}
	f.ID = ledger.Digest(f.File, strings.Join(words(f.Title), " "), f.Anchor, f.ID)[:8]
	return f
}

// shows reports whether a patch has that line of the new file, changed or as context.
func shows(patch string, number int) bool {
	var at position
	for line := range strings.Lines(patch) {
		if at.line == number && (line[0] == '+' || line[0] == ' ') {
			return true
		}
		at.pass(line)
	}
	return false
}

func countTwins(lines []string, line string) (twins int) {
	for _, other := range lines {
		if strings.TrimSpace(other) == strings.TrimSpace(line) {
			twins++
		}
	}
	return twins
}

// resolvePath turns a path as a model wrote it into one in the repository.
func (s *subject) resolvePath(repo *gitx.Repo, written, workspace string) string {
	if _, changed := s.patches[written]; changed || written == "" {
		return written
	}
	name := strings.TrimPrefix(strings.ReplaceAll(written, `\`, "/"), "file://")
	name = strings.TrimPrefix(path.Clean("/"+strings.TrimPrefix(name, workspace)), "/")
	if linesOf(repo, s.Head, name) != nil {
		return name
	}
	// It may have a prefix too many, such as a diff's b/, or too few.
	var longest string
	var shortened []string
	for changed := range s.patches {
		if (name == changed || strings.HasSuffix(name, "/"+changed)) && len(changed) > len(longest) {
			longest = changed
		} else if strings.HasSuffix(changed, "/"+name) {
			shortened = append(shortened, changed)
		}
	}
	if longest != "" {
		return longest
	} else if len(shortened) == 1 {
		return shortened[0]
	}
	return name
}

// follow moves findings to where their lines are in a commit.
func follow(repo *gitx.Repo, commit string, findings []Finding) {
	files := map[string][]string{}
	for i, f := range findings {
		if f.Anchor == "" || f.Status != Open {
			continue
		}
		if _, read := files[f.File]; !read {
			files[f.File] = linesOf(repo, commit, f.File)
		}
		lines := files[f.File]
		matches := func(line int) bool { return line >= 1 && line <= len(lines) && anchorOf(lines[line-1]) == f.Anchor }
		for distance := range max(f.Line, len(lines)) {
			if at := slices.IndexFunc([]int{f.Line + distance, f.Line - distance}, matches); at >= 0 {
				findings[i].Line += distance * (1 - 2*at)
				break
			}
		}
	}
}

// Excerpt returns the numbered lines around a finding in a commit, or "".
func Excerpt(repo *gitx.Repo, commit string, f Finding, context int) string {
	lines := linesOf(repo, commit, f.File)
	if f.Line < 1 || f.Line > len(lines) {
		return ""
	}
	var text strings.Builder
	for number := max(1, f.Line-context); number <= min(len(lines), f.Line+context); number++ {
		mark, line := " ", strings.TrimSuffix(lines[number-1], "\r")
		if number == f.Line {
			mark = ">"
		}
		fmt.Fprintf(&text, "%s %4d  %s\n", mark, number, strings.ToValidUTF8(line[:min(len(line), 300)], ""))
	}
	return text.String()
}
