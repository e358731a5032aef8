package agent

import (
	"bytes"
	"strings"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

const (
	// maxPlainAnswer is a little over the largest plan, so that a plan that has
	// lost its start is still refused for its size.
	maxPlainAnswer = 4<<20 + 64<<10
	// maxPlainSummary is less, since only a summary's end matters and many are written at once.
	maxPlainSummary = 256 << 10
	// maxPlainReport holds more JSON than a model can write in one answer. Five are written at once.
	maxPlainReport = 512 << 10
	// linesPerSecond bounds the events that a talkative command causes.
	linesPerSecond = 200
)

// custom is an agent that the user defined as a shell command.
func custom(name, script string) *cli {
	return &cli{
		name: name,
		command: func(l launch) place.Command {
			return place.Command{
				Argv: []string{"sh", "-c", script},
				Env:  []string{setting("DEX_MODEL", l.Model), setting("DEX_EFFORT", l.Effort)},
			}
		},
		listen: readPlain,
	}
}

// plainStream listens to a command whose stdout is its answer.
type plainStream struct {
	report *report
	text   tail
	lines  lineWriter
	// markers sees all output, also what text has dropped.
	markers markers
	// quoted holds the prompt's own lines that look like a BLOCKED marker.
	quoted map[string]bool
	// shown counts the lines emitted since second.
	second time.Time
	shown  int
}

func readPlain(r *report) listener {
	limit := maxPlainAnswer
	if r.role == Review || r.role == Verify || r.role == Fix {
		limit = maxPlainReport
	} else if r.role.Writes() {
		limit = maxPlainSummary
	}
	s := &plainStream{report: r, text: tail{limit: limit + len(r.prompt)}, quoted: map[string]bool{}}
	s.lines = lineWriter{whole: s.scan, overlong: s.scan, limit: func([]byte) int { return maxLine }}
	for line := range strings.Lines(r.prompt) {
		if mayBlock([]byte(line)) {
			s.quoted[strings.TrimSpace(line)] = true
		}
	}
	return s
}

func (s *plainStream) Write(p []byte) (int, error) {
	_, _ = s.text.Write(p)
	return s.lines.Write(p)
}

// mayBlock is a quick test that spares most output from being read line by line.
func mayBlock(text []byte) bool {
	return bytes.Contains(text, []byte("LOCKED")) || bytes.Contains(text, []byte("locked"))
}

func (s *plainStream) scan(lines []byte) {
	s.show(lines)
	if s.markers.blocked != "" || s.markers.awaited == nil && !mayBlock(lines) {
		return
	}
	for line := range bytes.Lines(lines) {
		if (s.markers.awaited != nil || mayBlock(line)) && !s.quoted[string(bytes.TrimSpace(line))] {
			s.markers.read(string(line))
		}
	}
}

func (s *plainStream) show(lines []byte) {
	if now := time.Now(); now.Sub(s.second) >= time.Second {
		s.second, s.shown = now, 0
	}
	for line := range bytes.Lines(lines) {
		if s.shown >= linesPerSecond {
			return
		}
		s.shown++
		if line = bytes.TrimRight(line, " \t\r\n"); len(line) > 0 || s.report.role == Chat {
			s.report.emit(event.CallText, clip(string(line), maxSaid))
		}
	}
}

func (s *plainStream) end(exitCode int) {
	s.lines.flush()
	if exitCode != 0 {
		return
	}
	text := s.text.String()
	if s.text.dropped > 0 {
		text = cutPartialEcho(text, s.report.prompt)
		if reason := s.markers.summary().Blocked; reason != "" {
			text = "BLOCKED: " + reason + "\n" + text
		}
	}
	s.report.answer, s.report.answered = text, true
}

// cutPartialEcho removes the end of an echo whose start was dropped.
func cutPartialEcho(text, prompt string) string {
	prompt = strings.TrimSpace(prompt)
	ending := prompt[max(0, len(prompt)-100):]
	if at := strings.Index(text[:len(prompt)], ending); at >= 0 && strings.HasSuffix(prompt, text[:at+len(ending)]) {
		return text[at+len(ending):]
	}
	return text
}
