//go:build unix

package ui

import (
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// dropTypeahead discards keys pressed before a question was shown: a stray Enter must not accept a plan.
func dropTypeahead(fd int) {
	// Raw mode releases a line that was never ended.
	state, err := term.MakeRaw(fd)
	if err != nil {
		return
	}
	defer func() { _ = term.Restore(fd, state) }()
	for keys := make([]byte, 4096); ; {
		var waiting unix.FdSet
		waiting.Set(fd)
		if n, err := unix.Select(fd+1, &waiting, nil, nil, &unix.Timeval{}); n == 0 || err != nil {
			return
		}
		if n, _ := unix.Read(fd, keys); n <= 0 {
			return
		}
	}
}
