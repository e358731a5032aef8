package ui

import "testing"

func TestProseStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"Add `pool.Get` to v1.2":        "Add `pool.Get` to v1.2",
		"Fixes #12, ask @all":           "Fixes `#12,` ask `@all`",
		"![x](https://example.org/a)":   "`![x](https://example.org/a)`",
		"<img src=x> *a* [b](c)":        `\<img src=x\> \*a\* \[b\](c)`,
		"# One\n- two\x1b]0;x":          `\# One - two␛\]0;x`,
		"1. First":                      `1\. First`,
		"`a`@all`b` and one ` tick @me": "`a` `@all` `b` and one &#96; tick `@me`",
	} {
		if got := prose(text); got != want {
			t.Errorf("prose(%q) = %q, want %q", text, got, want)
		}
	}
}
