package ralph

import (
	"slices"
	"strings"
	"unicode"

	"git-dex/gitx/lazy"
	"git-dex/ralph/prompt"
)

// The trailers of git-dex's commits.
const (
	PlanTrailer  = "Dex-Plan"
	TaskTrailer  = "Dex-Task"
	AgentTrailer = "Dex-Agent"
	// KeyTrailer identifies a group by its title and steps, which survive renumbering.
	KeyTrailer      = "Dex-Key"
	NoChangeTrailer = "Dex-No-Change"
	// FixTrailer marks a commit that answers review findings.
	FixTrailer = "Dex-Fixes"
)

// Trailer is a "Name: value" line at the end of a commit message.
type Trailer struct{ Name, Value string }

// Trailers returns the values of one trailer. It looks at every line, since a
// squash moves trailers into the body.
func Trailers(message, name string) []string {
	var values []string
	for line := range strings.Lines(message) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), name+": "); found {
			values = append(values, value)
		}
	}
	return values
}

var trailerLine = lazy.Regexp(`^[A-Za-z0-9-]+: \S`)

// SplitTrailers separates a message from its last paragraph, if that holds only trailers.
func SplitTrailers(message string) (body string, trailers []Trailer) {
	message = strings.TrimSpace(message)
	at := strings.LastIndex(message, "\n\n")
	if at < 0 {
		return message, nil
	}
	for line := range strings.SplitSeq(message[at+2:], "\n") {
		if last := len(trailers) - 1; last >= 0 && continuesTrailer(line) {
			trailers[last].Value += "\n" + line
			continue
		}
		if !trailerLine().MatchString(line) {
			return message, nil
		}
		name, value, _ := strings.Cut(line, ": ")
		trailers = append(trailers, Trailer{name, value})
	}
	return strings.TrimSpace(message[:at]), trailers
}

// continuesTrailer reports whether git accepts the line among trailers, though it starts none.
func continuesTrailer(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "(cherry picked from commit ")
}

// WithTrailers adds trailers to a message, each once. One with no value is left out.
func WithTrailers(message string, added ...Trailer) string {
	body, trailers := SplitTrailers(message)
	for _, trailer := range added {
		if trailer.Value = oneLine(trailer.Value, 500); trailer.Value != "" && !slices.Contains(trailers, trailer) {
			trailers = append(trailers, trailer)
		}
	}
	var text strings.Builder
	text.WriteString(body + "\n\n")
	for _, trailer := range trailers {
		text.WriteString(trailer.Name + ": " + trailer.Value + "\n")
	}
	return text.String()
}

// agentMessage makes an agent's commit message safe: it cannot claim another
// group as done, nor send escape sequences to whoever reads the log.
func agentMessage(message string) string {
	var kept strings.Builder
	for line := range strings.Lines(prompt.Clip(message, 16<<10)) {
		line = strings.TrimRightFunc(printable(line), unicode.IsSpace)
		if name, _, found := strings.Cut(line, ":"); !found || !isOwnTrailer(strings.TrimSpace(name)) {
			kept.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(kept.String())
}

// isOwnTrailer ignores case where git would, but spares a subject such as "dex-core: add a pool".
func isOwnTrailer(name string) bool {
	return strings.HasPrefix(name, "Dex-") || slices.ContainsFunc(
		[]string{PlanTrailer, TaskTrailer, AgentTrailer, KeyTrailer, NoChangeTrailer, FixTrailer},
		func(own string) bool { return strings.EqualFold(name, own) })
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// oneLine joins text into a line of at most limit characters.
func oneLine(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(printable(text[:min(len(text), 8*limit)])), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// OwnTrailers returns the trailers that git-dex gave a commit.
func OwnTrailers(message string) []Trailer {
	_, trailers := SplitTrailers(message)
	return slices.DeleteFunc(trailers, func(trailer Trailer) bool { return !strings.HasPrefix(trailer.Name, "Dex-") })
}
