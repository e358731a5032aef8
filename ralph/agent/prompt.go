package agent

import (
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// keptEdits is the end of the prompt for a role's second attempt.
func keptEdits(role Role) string {
	if !role.Writes() {
		return ""
	}
	return "\n\nAn earlier attempt at this work did not finish, and any edits and commits it made are still in this directory: look at them and carry on from there.\n"
}

// correction is the end of the prompt after an answer that could not be read.
func correction(fault string) string {
	return "\n\nAn earlier answer to this request could not be used (" + fault + "). Answer in full, in exactly the form asked for above.\n"
}

// cutEcho removes verbatim copies of the prompt. A prompt of one line may be a
// mere word, so it is an echo only where it is a whole line.
func cutEcho(answer, prompt string) string {
	prompt = strings.TrimSpace(prompt)
	switch {
	case prompt == "" || !strings.Contains(answer, prompt):
		return answer
	case strings.Contains(prompt, "\n"):
		return strings.TrimSpace(strings.ReplaceAll(answer, prompt, ""))
	}
	var kept strings.Builder
	for line := range strings.Lines(answer) {
		if strings.TrimSpace(line) != prompt {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// defuse puts a backslash before a leading "/", which a CLI would run as a
// command, and before each "@path" that would inline a file from outside dir.
func defuse(prompt, dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return defuseBy(prompt, func(name string) bool { return isOutside(dir, name) })
}

func defuseBy(prompt string, outside func(name string) bool) string {
	var out strings.Builder
	if body := strings.TrimLeftFunc(prompt, isGap); strings.HasPrefix(body, "/") {
		out.WriteString(prompt[:len(prompt)-len(body)] + `\`)
		prompt = body
	}
	copied := 0
	for i := range len(prompt) {
		if prompt[i] != '@' {
			continue
		}
		// Some CLIs also take CJK punctuation for the start of a mention.
		before, _ := utf8.DecodeLastRuneInString(prompt[:i])
		if (isGap(before) || before >= utf8.RuneSelf) && leaves(outside, prompt[i+1:]) {
			out.WriteString(prompt[copied:i] + `\`)
			copied = i
		}
	}
	return out.String() + prompt[copied:]
}

// escapeMentions puts a backslash before every "@" that starts a word or stands
// in one, and explains that. It is for a CLI that would search the workspace for
// a file of a similar name, and inline it.
func escapeMentions(prompt string) string {
	var out strings.Builder
	copied := 0
	for i := range len(prompt) - 1 {
		if prompt[i] == '@' && !strings.ContainsRune(" \t\r\n", rune(prompt[i+1])) && !strings.HasSuffix(prompt[:i], `\`) {
			out.WriteString(prompt[copied:i] + `\`)
			copied = i
		}
	}
	if out.Len() == 0 {
		return prompt
	}
	return out.String() + prompt[copied:] + "\n\nBackslashes were put before the at signs above, to pass them through your CLI. They are not in the files or the request.\n"
}

func isGap(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// leaves reports whether the text after an "@" names a path outside the workspace.
func leaves(outside func(name string) bool, text string) bool {
	const maxPath = 4096
	name := text[:min(len(text), maxPath)]
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		name, _, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexFunc(name, isGap); end >= 0 {
		name = name[:end]
	} else if len(text) > maxPath {
		return true // too long to judge
	}
	// A CLI may drop a line range such as "#L10", and closing punctuation.
	name, _, _ = strings.Cut(strings.TrimSpace(name), "#")
	trimmed := strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	if trimmed == "" {
		return false
	}
	return outside(name) || trimmed != name && outside(trimmed)
}

func isOutside(dir, name string) bool {
	if plainlyOutside(name) {
		return true
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	relative, err := filepath.Rel(dir, target)
	return err != nil || !filepath.IsLocal(relative)
}
