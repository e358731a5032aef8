package plan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// edit replaces a range of the decoded text with ASCII. The range starts and
// ends with a visible ASCII character.
type edit struct {
	start, end int
	text       string
}

// Tick returns source with the boxes of the group that has the given key
// ticked, or its story passing. No other byte changes, whatever the encoding
// and line ends. Without such a group it returns source.
func Tick(source []byte, key string) ([]byte, error) {
	_, drafts, text, err := read(source)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(drafts, func(d draft) bool { return d.Key == key })
	if at < 0 {
		return source, nil
	}
	c := newCursor(source, text)
	var ticked []byte
	copied := 0
	for _, e := range drafts[at].ticks {
		ticked = append(ticked, source[copied:c.seek(e.start)]...)
		ticked = c.appendEncoded(ticked, e.text)
		copied = c.seek(e.end-1) + c.width
	}
	return append(ticked, source[copied:]...), nil
}

// cursor maps offsets in the decoded text to offsets in the file. Decoding
// neither adds nor drops visible ASCII, so the two are matched by counting it.
type cursor struct {
	source           []byte
	text             string
	inSource, inText int
	width            int              // bytes in a code unit
	order            binary.ByteOrder // set for UTF-16
}

func newCursor(source []byte, text string) *cursor {
	c := &cursor{source: source, text: text, width: 1}
	if bytes.HasPrefix(source, []byte{0xff, 0xfe}) {
		c.width, c.order = 2, binary.LittleEndian
	} else if bytes.HasPrefix(source, []byte{0xfe, 0xff}) {
		c.width, c.order = 2, binary.BigEndian
	}
	return c
}

// seek returns the file offset of a visible character. It only moves forward.
func (c *cursor) seek(offset int) int {
	for ; ; c.inText++ {
		if !isVisible(uint16(c.text[c.inText])) {
			continue
		}
		for !isVisible(c.unit()) {
			c.inSource += c.width
		}
		if c.inText == offset {
			return c.inSource
		}
		c.inSource += c.width
	}
}

func (c *cursor) unit() uint16 {
	if c.order == nil {
		return uint16(c.source[c.inSource])
	}
	return c.order.Uint16(c.source[c.inSource:])
}

func (c *cursor) appendEncoded(to []byte, ascii string) []byte {
	if c.order == nil {
		return append(to, ascii...)
	}
	for _, char := range []byte(ascii) {
		to = append(to, 0, 0)
		c.order.PutUint16(to[len(to)-2:], uint16(char))
	}
	return to
}

func isVisible(unit uint16) bool { return '!' <= unit && unit <= '~' }
