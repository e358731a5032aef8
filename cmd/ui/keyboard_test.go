package ui

import (
	"os"
	"slices"
	"testing"
)

func TestKeyboard(t *testing.T) {
	for burst, want := range map[string][]string{
		"one\rtwo\r":         {"one two\r"},
		"\x04":               {"\x03"},
		"\r\x1b[7;11R":       {"\r\x1b[7;11R"},
		"\x1b[7;11R\r":       {"\x1b[7;11R", "\r"},
		"a\r\x1b[7;11Rb\r\n": {"a \x1b[7;11R", "b\r\n"},
	} {
		in, out, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = out.WriteString(burst)
		_ = out.Close()
		var got []string
		for keys, p := (&keyboard{File: in}), make([]byte, 64); ; {
			n, err := keys.Read(p)
			if err != nil {
				break
			}
			got = append(got, string(p[:n]))
		}
		_ = in.Close()
		if !slices.Equal(got, want) {
			t.Errorf("%q is read as %q, not %q", burst, got, want)
		}
	}
}
