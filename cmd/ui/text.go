package ui

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"git-dex/gitx/lazy"
	"git-dex/ralph/event"
)

var colourCodes = lazy.Regexp("\x1b\\[[0-9;:]*m")

// Safe makes text from an agent or a repository harmless on a terminal. It drops
// colour codes, and shows every other control character, so that nothing hides.
func Safe(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCodes().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is Safe for text that must stay on one line.
func Line(text string) string { return strings.Join(strings.Fields(Safe(text)), " ") }

// Count writes a number with its noun, as in "1 call" and "2 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Elapsed writes a time span as briefly as is useful.
func Elapsed(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}

// Spent writes tokens and cost, as far as the agents reported them.
func Spent(usage event.Usage) string {
	tokens := float64(usage.Tokens())
	text := fmt.Sprintf("%.0f tokens", tokens)
	switch {
	case tokens == 0:
		return ""
	case tokens >= 1e6:
		text = fmt.Sprintf("%.1fM tokens", tokens/1e6)
	case tokens >= 1e4:
		text = fmt.Sprintf("%.0fk tokens", tokens/1e3)
	}
	if usage.Cost >= 0.1 {
		text += fmt.Sprintf(", $%.2f", usage.Cost)
	} else if usage.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", usage.Cost)
	}
	return text
}
