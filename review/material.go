package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"git-dex/gitx"
	"git-dex/gitx/lazy"
	"git-dex/gitx/ledger"
)

// partSize is the most diff in one prompt: about 45,000 tokens, which leaves any current model room to read around it.
const partSize = 160 << 10

// part is the diff of one prompt. Its pieces are joined only for a call, so that the whole diff is not held twice.
type part struct {
	pieces []string
	size   int
	files  []*file
	digest string
}

func (p *part) add(pieces ...string) {
	for _, piece := range pieces {
		p.pieces, p.size = append(p.pieces, piece), p.size+len(piece)
	}
}

func (p *part) diff() string { return strings.Join(p.pieces, "") }

// parts renders a difference, split so that every line is in some prompt.
func (r *round) parts(ctx context.Context, d difference) []*part {
	last := &part{}
	parts := []*part{last}
	add := func(f *file, header, body string) {
		body = strings.ReplaceAll(body, "\x00", "␀")
		var at position
		for first := true; first || body != ""; first = false {
			if last.size > 0 && last.size+len(header)+len(body) > partSize {
				last = &part{}
				parts = append(parts, last)
			}
			piece := cutAtLine(body, partSize-len(header))
			if last.add(header); !first {
				last.add(fmt.Sprintf("(continued from the previous part, at line %d of the new file)\n", at.line))
			}
			if last.add(piece); !strings.HasSuffix(piece, "\n") {
				last.add("\n")
			}
			if last.files, body = append(last.files, f), body[len(piece):]; body != "" {
				at.pass(piece)
			}
		}
	}
	for i, f := range d.changed {
		header, body := r.render(ctx, f, d.before[f.New.Path])
		add(&d.changed[i], header, body)
	}
	for i, f := range d.dropped {
		add(&d.dropped[i], diffHeader(f.New.Path, f.New.Path), "The branch changed this file at the last review, and no longer does. Check that nothing relies on that change.")
	}
	for _, p := range parts {
		p.digest = ledger.Digest(p.diff())
	}
	return parts
}

// position follows a patch's text through the new file. Its line is that of the text that comes next.
type position struct {
	line int
	// op is the first byte of a line that has not ended yet.
	op byte
}

func (p *position) pass(patch string) {
	for line := range strings.Lines(patch) {
		if p.op == 0 {
			if p.op = line[0]; p.op == '@' {
				_, added, _ := strings.Cut(line, "+")
				p.line = loose(added).number()
			}
		}
		if strings.HasSuffix(line, "\n") {
			if p.op == '+' || p.op == ' ' {
				p.line++
			}
			p.op = 0
		}
	}
}

// cutAtLine returns the start of the text, in whole lines unless one alone is too long.
func cutAtLine(text string, size int) string {
	if size = max(size, 1024); len(text) <= size {
		return text
	}
	if at := strings.LastIndexByte(text[:size], '\n'); at > 0 {
		return text[:at+1]
	}
	for size > utf8.UTFMax && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func diffHeader(from, to string) string {
	return "diff --git " + quoted("a/"+from) + " " + quoted("b/"+to) + "\n"
}

func quoted(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
		return strconv.Quote(path)
	}
	return path
}

// render shows a file's change: since the earlier review if that had the same starting point, else whole.
func (r *round) render(ctx context.Context, f, before file) (header, body string) {
	path := f.New.Path
	header, from, to := diffHeader(f.Old.Path, path), quoted("a/"+f.Old.Path), quoted("b/"+path)
	patch := r.subject.patches[path]
	omitted, isOmitted := r.subject.omitted[path]
	if before.Old == f.Old && before.New.Mode == f.New.Mode && f.New.HasContent() && !isOmitted {
		// The earlier blob may have been collected since.
		if since, err := r.engine.Repo.DiffBlobs(ctx, before.New.Blob, f.New.Blob); err == nil {
			return diffHeader(path, path) + "--- " + quoted("a/"+path) + "\n+++ " + to + "\n", since.Text()
		}
	}
	switch {
	case !f.Old.Exists():
		header, from = header+"new file mode "+f.New.Mode+"\n", "/dev/null"
	case !f.New.Exists():
		header, to = header+"deleted file mode "+f.Old.Mode+"\n", "/dev/null"
	case f.Old.Mode != f.New.Mode:
		header += "old mode " + f.Old.Mode + "\nnew mode " + f.New.Mode + "\n"
	}
	if f.Old.Path != path {
		header += "rename from " + quoted(f.Old.Path) + "\nrename to " + quoted(path) + "\n"
	}
	if isOmitted {
		body = fmt.Sprintf("(%s, %d bytes, not shown)", omitted.Kind, omitted.Bytes)
		if omitted.Kind == lockfileKind {
			if stray := strayLines(patch); stray != "" {
				body += "\nThese added lines of it may be more than data. Check that none is code:\n" + stray
			}
		}
		return header, body
	}
	return header + "--- " + from + "\n+++ " + to + "\n", patch
}

var testPath = lazy.Regexp(`(?:^|/)(?:tests?|specs?|__tests__|testdata)/|(?:^|/)(?:test_[^/]*|conftest\.py)$|[._-](?:test|spec)s?\.[^/]*$|Tests?\.[^/.]*$`)

// touchedTests lists the tests that existed and were changed or deleted: the cheapest way to make checks pass.
func touchedTests(files []*file) string {
	var list strings.Builder
	for _, f := range files {
		if !f.Old.Exists() || !testPath().MatchString(f.Old.Path) {
			continue
		}
		verb := "changed"
		if f.New.Mode == gitx.ModeAbsent {
			verb = "deleted"
		}
		list.WriteString(verb + " " + quoted(f.Old.Path) + "\n")
	}
	return list.String()
}
