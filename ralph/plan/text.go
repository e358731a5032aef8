package plan

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"git-dex/gitx/lazy"
)

const maxSlug = 40

// Slug makes a lower-case name of at most 40 bytes that is safe as one
// component of a ref and as a file name. It is empty if text has no letter or digit.
func Slug(text string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), func(r rune) bool {
		return !isAlphanumeric(r) && (!unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r))
	})
	slug := strings.Join(words, "-")
	if len(slug) > maxSlug {
		end := strings.LastIndexByte(slug[:maxSlug+1], '-')
		if end < 0 {
			end = maxSlug
		}
		slug = strings.ToValidUTF8(slug[:end], "")
	}
	if windowsDevice().MatchString(slug) {
		return slug + "-plan"
	}
	return slug
}

var (
	windowsDevice = lazy.Regexp(`^(con|prn|aux|nul|com\d|lpt\d)$`)
	colourCode    = lazy.Regexp(`\x1b\[[\d;]*m`)
	inlineComment = lazy.Regexp(`<!--.*?-->`)
)

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// plainText undoes what pasting from a terminal, a word processor or a web page adds.
func plainText(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCode().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case r == '\u200b' || r == '\ufeff' || r == '\u2060':
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

// squeeze makes text one line, with single spaces and no control character.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(plainText(text), func(r rune) bool {
		return r == ' ' || unicode.IsControl(r)
	}), " ")
}

func withoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	return inlineComment().ReplaceAllString(text, "")
}

// withoutBold drops the stars around words, which say nothing in a title.
func withoutBold(text string) string { return strings.ReplaceAll(text, "**", "") }

// errorAt makes an error about the line with the given zero-based index.
func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line+1, fmt.Errorf(format, args...))
}
