package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// NewEncoder writes JSON that is harmless on a terminal. The standard encoder
// escapes C0 controls, but lets DEL, C1 controls and bidirectional overrides through.
func NewEncoder(out io.Writer) *json.Encoder { return json.NewEncoder(inertJSON{out}) }

// inertJSON takes one whole document a write, as an encoder gives them.
type inertJSON struct{ out io.Writer }

func (w inertJSON) Write(document []byte) (int, error) {
	escaped := make([]byte, 0, len(document))
	for rest := document; len(rest) > 0; {
		at := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) })
		if at < 0 {
			escaped = append(escaped, rest...)
			break
		}
		r, size := utf8.DecodeRune(rest[at:])
		escaped, rest = fmt.Appendf(escaped, `%s\u%04x`, rest[:at], r), rest[at+size:]
	}
	if _, err := w.out.Write(escaped); err != nil {
		return 0, err
	}
	return len(document), nil
}
