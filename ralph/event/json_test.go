package event

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func TestEncodedTextIsInertAndUnchanged(t *testing.T) {
	var all strings.Builder
	for r := range rune(0x3000) {
		all.WriteString(`\` + string(r))
	}
	var out bytes.Buffer
	var decoded string
	if err := NewEncoder(&out).Encode(all.String()); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &decoded); decoded != all.String() {
		t.Errorf("the text changed (%v)", err)
	}
	for _, r := range strings.TrimSpace(out.String()) {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			t.Errorf("%U got through", r)
		}
	}
}
