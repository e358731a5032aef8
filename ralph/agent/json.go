package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

const jsonSpace = " \t\r\n"

// JSONObjects returns, in order and as valid JSON, the top-level objects in a
// chatty answer that have the key in any case. It mends trailing commas, raw
// control characters and stray backslashes, and takes linear time.
//
// If the last such object is beyond mending, it returns none: the others may
// be drafts or examples that the broken one was to replace.
func JSONObjects(text, key string) []json.RawMessage {
	var objects []json.RawMessage
	broken := false
	for {
		_, rest, found := strings.Cut(text, "{")
		if !found {
			break
		}
		if text = rest; !strings.HasPrefix(strings.TrimLeft(rest, jsonSpace), `"`) {
			continue
		}
		object := looseObject{rest: rest, key: key, mended: []byte{'{'}, depth: 1}
		valid := object.scan()
		if object.hasKey {
			if broken = !valid; valid {
				objects = append(objects, object.mended)
			}
		}
		text = object.after()
	}
	if broken {
		return nil
	}
	return objects
}

// looseObject copies one object out of a text, mending it on the way.
type looseObject struct {
	rest, key string
	mended    []byte
	depth     int
	hasKey    bool
	// lastString is the text from just inside the last opening quote.
	lastString string
}

// scan reads to the object's end or to the first thing that is not JSON, and
// reports whether mended is valid.
func (o *looseObject) scan() bool {
	for o.depth > 0 {
		if o.rest = strings.TrimLeft(o.rest, jsonSpace); o.rest == "" {
			return false
		}
		size := 1
		switch o.rest[0] {
		case '"':
			o.scanString()
			continue
		case '{', '[':
			o.depth++
		case '}', ']':
			o.depth--
			o.mended = bytes.TrimSuffix(o.mended, []byte(","))
		case ',', ':':
		default:
			size = strings.IndexAny(o.rest, `{}[],:"`)
			if size < 0 || !json.Valid([]byte(o.rest[:size])) {
				return false
			}
		}
		o.mended, o.rest = append(o.mended, strings.TrimRight(o.rest[:size], jsonSpace)...), o.rest[size:]
	}
	return json.Valid(o.mended)
}

func (o *looseObject) scanString() {
	text := o.rest[1:]
	o.lastString, o.rest, o.mended = text, "", append(o.mended, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			o.rest, o.mended = strings.TrimLeft(text[i+1:], jsonSpace), append(o.mended, c)
			o.hasKey = o.hasKey || o.depth == 1 && strings.HasPrefix(o.rest, ":") && strings.EqualFold(text[:i], o.key)
			return
		case c == '\\' && isEscape(text[i+1:]):
			o.mended = append(o.mended, text[i:i+2]...)
			i++
		case c == '\\' || c < ' ':
			o.mended = fmt.Appendf(o.mended, `\u%04x`, c)
		default:
			o.mended = append(o.mended, c)
		}
	}
}

func isEscape(text string) bool {
	if len(text) > 4 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}

// after returns the text in which to look for the next object.
func (o *looseObject) after() string {
	if o.depth == 0 {
		return o.rest
	}
	if !o.hasKey {
		// A stray quote in prose may have swallowed the brace of a real object.
		if consumed := o.lastString[:len(o.lastString)-len(o.rest)]; strings.HasSuffix(strings.TrimRight(consumed, `"`+jsonSpace), "{") {
			return o.lastString
		}
		return o.rest
	}
	// Skip what is left of a broken answer, so that nothing it quotes passes for one.
	for i := range len(o.rest) {
		switch rest := o.rest[i:]; {
		case o.depth == 0, strings.HasPrefix(rest, "\n```"), strings.HasPrefix(rest, "\n{"), strings.HasPrefix(rest, "\n\n"):
			return rest
		case rest[0] == '{', rest[0] == '[':
			o.depth++
		case rest[0] == '}', rest[0] == ']':
			o.depth--
		}
	}
	return ""
}
