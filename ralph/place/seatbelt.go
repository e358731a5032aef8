//go:build unix

package place

import (
	"fmt"
	"strings"
)

// seatbeltBase allows all but writes. macOS tools ignore TMPDIR in favour of
// the per-user directories under /var/folders, so their known files are open.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|ptmx|tty|ttys[0-9]+|dtracehelper|fd/[0-9]+)$"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/(C/|T/xcrun_db)"))
`

// seatbeltArguments returns sandbox-exec's options. In a profile the last match
// wins, and paths are parameters, so that none can be read as syntax.
func seatbeltArguments(all rules) []string {
	var arguments []string
	parameter := func(path string) string {
		name := fmt.Sprintf("P%d", len(arguments)/2)
		arguments = append(arguments, "-D", name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	profile := []string{seatbeltBase}
	for _, path := range all.paths() {
		form := "(deny file-write* (subpath %[1]s))"
		switch all[path] {
		case writable:
			form = "(allow file-read-data file-write* (subpath %[1]s))\n(allow network-outbound (remote unix-socket (subpath %[1]s)))"
		case hidden:
			form = "(deny file-read-data file-write* (subpath %[1]s))\n(deny network-outbound (remote unix-socket (subpath %[1]s)))"
		case readable, protected, frozen:
		}
		profile = append(profile, fmt.Sprintf(form, parameter(path)))
	}
	for _, dir := range all.pinned() {
		profile = append(profile, fmt.Sprintf("(deny file-write-unlink (literal %s))", parameter(dir)))
	}
	return append(arguments, "-p", strings.Join(profile, "\n"))
}
