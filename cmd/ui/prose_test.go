package ui

import (
	"io"
	"strings"
	"testing"
)

func TestProse(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Title\nSome **bold** `a\\*b` \\*":        "Title\n\nSome bold `a\\*b` *",
		"9. one two three four five\n   - inner":    "9. one two three\n   four five\n   • inner",
		"```\na  line that is far too long\n\nb":    "  a  line that is far too long\n\n  b",
		"> [a](b) Vec<T>":                           "│ a (b) Vec<T>",
		"&#27;[2J \x1b[2J":                          "&#27;[2J ␛[2J",
		"| a long heading | another |\n|---|---|\n": "| a long heading | another |\n|---|---|",
		"<!-- one\ntwo -->":                         "<!-- one\ntwo -->",
	} {
		if got := strings.Join(NewPage(io.Discard, false).Prose(markdown, 20), "\n"); got != want {
			t.Errorf("%q gives %q, not %q", markdown, got, want)
		}
	}
}
