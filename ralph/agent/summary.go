package agent

import (
	"cmp"
	"strings"
	"unicode"

	"git-dex/gitx/lazy"
)

// Summary is the answer of a role that writes.
type Summary struct {
	Text string
	// Blocked and NoChange hold their marker's reason, and are empty only without the marker.
	Blocked, NoChange string
}

// ReadSummary finds the lines "BLOCKED: reason" and "NO-CHANGE: reason",
// however a model has dressed them up.
func ReadSummary(text string) Summary {
	var found markers
	for line := range strings.Lines(text) {
		found.read(line)
	}
	summary := found.summary()
	summary.Text = strings.TrimSpace(text)
	return summary
}

const (
	maxMarkerLine = 4 << 10
	noReason      = "no reason given"
	emphasis      = "*_` \t\r\n"
)

var (
	// markerLine captures the marker, what follows it, and the reason.
	markerLine = lazy.Regexp(`^(?i:(?:status|result)[*_]*:[^\pL]*)?((?i:blocked|no[-_ ]changes?)(?: NEEDED| REQUIRED)?)` +
		"[*_` ]*" + `([:：]|[-–—]+ |[–—]|[.!]?$|\b)(.*)`)
	// emptyReason matches a denial, alone or with a remark, and a placeholder.
	emptyReason = lazy.Regexp(`(?i)^(?:\(?(?:none|no|n/?a|nothing|false|not blocked|not applicable|no blockers?)[*_)]*(?:$|[.,;!–—]| [-–—(])` +
		"|(?:<[^>]*>|\\[reason]|reason)(?:\\.?$|[`\"'])|<reason>|[-–—]$)")
)

// markers collects the first reason of each marker, line by line.
type markers struct {
	blocked, noChange string
	// awaited is the marker whose reason may be on the next line.
	awaited *string
}

func (m *markers) read(line string) {
	marker, reason := m.match(strings.TrimRightFunc(clip(line, maxMarkerLine), unicode.IsSpace))
	line = strings.TrimSpace(clip(line, maxMarkerLine))
	switch {
	case marker != nil:
		m.settle(noReason)
		m.awaited = marker
		if reason != "" {
			m.settle(reason)
		}
	case m.awaited != nil && !strings.HasPrefix(line, "```"):
		if reason := strings.TrimLeft(line, ">-+•"+emphasis); reason != "" {
			m.settle(reason)
		}
	}
}

// settle gives the awaited marker its reason.
func (m *markers) settle(reason string) {
	if m.awaited != nil && !emptyReason().MatchString(strings.Trim(reason, emphasis)) {
		*m.awaited = cmp.Or(*m.awaited, tidy(reason))
	}
	m.awaited = nil
}

// tidy removes what is left of the emphasis around a reason, and keeps its code spans.
func tidy(reason string) string {
	reason = strings.Trim(reason, "*_ \t")
	if strings.Count(reason, "`")%2 == 1 {
		reason = strings.Trim(reason, emphasis)
	}
	return cmp.Or(reason, noReason)
}

// match returns the marker that a line starts with, or nil.
func (m *markers) match(line string) (marker *string, reason string) {
	text := strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(`"'“`, r) })
	if text == "" || !strings.ContainsRune("BbNnSsRr", rune(text[0])) {
		return nil, ""
	}
	parts := markerLine().FindStringSubmatch(text)
	if parts == nil {
		return nil, ""
	}
	lead, word, separator, reason := line[:len(line)-len(text)], parts[1], parts[2], parts[3]
	if strings.Trim(reason, emphasis) == "" {
		reason = ""
	}
	shouted := word == strings.ToUpper(word)
	switch {
	case separator == "" && reason != "" && (!shouted || !startsWithCause(reason)):
		return nil, "" // the first word of a sentence
	case word == strings.ToLower(word) && lead != "":
		return nil, "" // a key in a listing
	case strings.EqualFold(word, "blocked"):
		return &m.blocked, reason
	case shouted || !strings.Contains(word, " "):
		return &m.noChange, reason
	}
	// A plain "No changes: …" may as well report a failure, and doubt is never done.
	return nil, ""
}

func startsWithCause(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return word == "on" || word == "by" || word == "because" || strings.HasPrefix(word, "(")
}

func (m *markers) summary() Summary {
	m.settle(noReason)
	return Summary{Blocked: m.blocked, NoChange: m.noChange}
}
