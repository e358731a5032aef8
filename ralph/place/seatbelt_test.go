//go:build unix

package place

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltArguments(t *testing.T) {
	const odd = `/w") (allow default`
	arguments := seatbeltArguments(rules{odd + "/a/settings": frozen, odd: writable, "/h/.ssh": hidden})
	last := len(arguments) - 1
	want := []string{"-D", "P0=/h/.ssh", "-D", "P1=" + odd, "-D", "P2=" + odd + "/a/settings", "-D", "P3=" + odd, "-D", "P4=" + odd + "/a", "-p"}
	if !slices.Equal(arguments[:last], want) {
		t.Errorf("got %q, want %q", arguments[:last], want)
	}
	const wantRules = `
(deny file-read-data file-write* (subpath (param "P0")))
(deny network-outbound (remote unix-socket (subpath (param "P0"))))
(allow file-read-data file-write* (subpath (param "P1")))
(allow network-outbound (remote unix-socket (subpath (param "P1"))))
(deny file-write* (subpath (param "P2")))
(deny file-write-unlink (literal (param "P3")))
(deny file-write-unlink (literal (param "P4")))`
	if got := strings.TrimPrefix(arguments[last], seatbeltBase); got != wantRules {
		t.Errorf("got rules:%s\nwant:%s", got, wantRules)
	}
}
