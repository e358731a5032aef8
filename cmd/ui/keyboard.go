package ui

import (
	"bytes"
	"os"

	"github.com/AlecAivazis/survey/v2/terminal"

	"git-dex/gitx/lazy"
)

// cursorReport is the terminal's reply when survey asks where the cursor is. It arrives among the keys.
var cursorReport = lazy.Regexp(`\x1b\[\d+;\d+R`)

// keyboard mends three habits of survey: it keeps only the first of pasted lines,
// takes Ctrl-D for Enter, and drops the keys that it reads along with a cursor report.
type keyboard struct {
	*os.File
	unread []byte
}

func (k *keyboard) Read(p []byte) (int, error) {
	if len(k.unread) == 0 {
		n, err := k.File.Read(p)
		if n == 0 {
			return 0, err
		}
		k.unread = mendKeys(bytes.Clone(p[:n]))
	}
	keys := k.unread
	if report := cursorReport().FindIndex(keys); report != nil {
		keys = keys[:report[1]]
	}
	n := copy(p, keys)
	k.unread = k.unread[n:]
	return n, nil
}

// mendKeys turns a line end into a space if more text came in the same burst, and Ctrl-D into Ctrl-C.
func mendKeys(burst []byte) []byte {
	typed := cursorReport().ReplaceAllFunc(burst, func(report []byte) []byte { return bytes.Repeat([]byte("\n"), len(report)) })
	for i := range bytes.TrimRight(typed, "\r\n") {
		switch burst[i] {
		case '\r', '\n', '\t':
			burst[i] = ' '
		case terminal.KeyEndTransmission:
			burst[i] = terminal.KeyInterrupt
		}
	}
	return burst
}
