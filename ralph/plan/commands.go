package plan

import (
	"slices"
	"strings"

	"git-dex/gitx/lazy"
)

var (
	// What may stand before, between and after the code spans of a command.
	commandLead = lazy.Regexp(`(?i)^(?:[\pL\pN /&()-]{1,40}(?::| [—–-]) ?)?(?:(?:run|execute|ensure|make sure|verify|confirm)(?: that)?:?)?$`)
	commandJoin = lazy.Regexp(`(?i)^[,;]? ?(?:and|then|and then|&&)?$`)
	commandTail = lazy.Regexp(`(?i)^(?:[.,;]?$|[(:#—–→-]|(?:(?:must|should) )?(?:all |both |still )?(?:pass|succeed|(?:is|be|stays?) (?:green|clean)|exits? (?:with )?0)|(?:to|for|from) )`)
	negation    = lazy.Regexp(`(?i)\b(?:not|never|avoid|skip|manual(?:ly)?|optional|notes?|expect(?:ed)?|outputs?|files?|see)\b.*[:—–-]|^(?:do not|don't|never)`)
	// A span that names a thing: a source file, a function, a type.
	namedThing = lazy.Regexp(`^(?:[\w./-]+\.(?:go|md|json|ya?ml|toml|txt|tsx?|rs|java|c|h)|[\w.]+\(.*\)|[A-Z][\w.]*|\S+/|(?:GET|POST|PUT|PATCH|DELETE) .*)$`)

	knownCommand = lazy.Regexp(`^(?:! )?(?:[A-Z_][A-Z0-9_]*=\S* +)*(?:\.{1,2}/\S+|(?:bin|scripts?|tools|vendor)/\S+|[\w/-]+\.sh|\[ .*|` +
		`go (?:test|vet|build|run|fmt|generate|mod|tool)|(?:test|find|diff) (?:.* )?[-!=]\S*|exit \d+|sleep [\d.]+|` +
		`make|just|task|npm|npx|pnpm|yarn|bun|deno|node|tsc|eslint|jest|vitest|cargo|python3?|pytest|uv|poetry|tox|ruff|mypy|` +
		`mvn|gradle|dotnet|bundle|rake|rspec|mix|composer|php|swift|flutter|dart|zig|cmake|ctest|bazel|docker|git|gofmt|` +
		`golangci-lint|staticcheck|shellcheck|sh|bash|cd|grep|cmp|cat|ls|echo|touch|true|false)(?: |$)`)
	quoted      = lazy.Regexp(`"[^"]*"|'[^']*'`)
	proseSigns  = lazy.Regexp(`(?i)(?:^| )(?:the|an|sure|should|must|is|are|be|that|it|no|not|of|to|in|on|and|with|by|still|pass(?:es|ing)?|succeeds?|works?|runs|stays?|green|looks?|manual(?:ly)?|everything|tbd|todo)(?: |$)|\pL[.?!:]$| \(.*\)$| [—–-] `)
	shellSigns  = lazy.Regexp(`&&|\|| --?[a-zA-Z]`)
	commandWord = lazy.Regexp(`^[a-z][\w./-]*(?: |$)`)
	// Lines that share state cannot run as separate commands.
	scriptLine = lazy.Regexp(`^(?:(?:cd|pushd|export|source|\.|set|if|for|while|until|case|trap) |\w+=(?:\S*|".*"|\$\(.*\))$)|<<|[{(]$`)
)

// commands returns the shell commands in list items and fenced blocks.
func (o *outline) commands(spans ...span) ([]string, error) {
	var all []string
	for _, s := range spans {
		for at := s.start; at < s.end; at++ {
			l := o.lines[at]
			if name, value := l.field(); name == checkField {
				l.kind, l.text = itemLine, value
			}
			if l.kind == fenceLine {
				all = append(all, blockCommands(l.text, o.lines[at+1:o.codeEnd(at)])...)
			} else if l.kind == itemLine || l.kind == boxLine || (l.kind == proseLine && strings.HasPrefix(l.text, "`")) {
				found, err := commandsIn(l.text, l.number)
				if err != nil {
					return nil, err
				}
				all = append(all, found...)
			}
		}
	}
	return all, nil
}

// codeEnd returns the index after the last line of code under a fence.
func (o *outline) codeEnd(fence int) int {
	end := fence + 1
	for end < len(o.lines) && o.lines[end].kind == codeLine {
		end++
	}
	return end
}

// commandsIn reads one list item or Check line. Prose gives no command, and
// text that could be either is an error.
func commandsIn(text string, line int) ([]string, error) {
	if strings.Contains(text, "`") {
		return spanCommands(text, line)
	}
	text = strings.TrimPrefix(strings.TrimSpace(withoutComments(text)), "$ ")
	known, word := knownCommand().MatchString(text), commandWord().MatchString(text)
	prose := proseSigns().MatchString(quoted().ReplaceAllString(text, `""`))
	shell := shellSigns().MatchString(text)
	switch {
	case !prose && (known || word && shell):
		return []string{text}, nil
	case known && shell, word && !prose && !meansNone(text):
		return nil, errorAt(line, "cannot tell whether %.60q is a command; put the command in backticks, or write it as a sentence", text)
	}
	return nil, nil
}

// spanCommands takes the code spans of text if the words around them only present them.
func spanCommands(text string, line int) ([]string, error) {
	var commands []string
	for around := commandLead(); ; around = commandJoin() {
		before, _, found := strings.Cut(text, "`")
		words := squeeze(withoutBold(before))
		if !found || !around.MatchString(words) || negation().MatchString(words) {
			break
		}
		code := strings.TrimLeft(text[len(before):], "`")
		code, after, closed := strings.Cut(code, text[len(before):len(text)-len(code)])
		if !closed {
			return nil, errorAt(line, "the command's closing backtick is missing; keep it on one line, or use a fenced block")
		}
		if code = strings.TrimPrefix(strings.TrimSpace(code), "$ "); code != "" && !namedThing().MatchString(code) {
			commands = append(commands, code)
		}
		text = after
	}
	tail := strings.Trim(squeeze(withoutComments(text)), "* ")
	if !commandTail().MatchString(tail) {
		return nil, nil
	}
	// "`pool`: closes cleanly" describes a thing, unless the word is a known program.
	return slices.DeleteFunc(commands, func(command string) bool {
		return len(tail) > 1 && !strings.Contains(command, " ") && !knownCommand().MatchString(command)
	}), nil
}

// blockCommands gives a command for each line of a shell block, or the block as
// one script if its lines depend on each other.
func blockCommands(language string, lines []line) []string {
	if !slices.Contains([]string{"", "sh", "bash", "zsh", "shell", "console"}, language) {
		return nil
	}
	transcript := slices.ContainsFunc(lines, func(l line) bool { return strings.HasPrefix(strings.TrimSpace(l.text), "$ ") })
	var commands, script, pending []string
	for i, l := range lines {
		text, prompted := strings.CutPrefix(strings.TrimSpace(l.text), "$ ")
		if pending == nil && transcript && !prompted {
			continue
		}
		script = append(script, text)
		if pending == nil && strings.HasPrefix(text, "#") {
			continue
		}
		text, continued := strings.CutSuffix(text, `\`)
		pending = append(pending, strings.TrimSpace(text))
		if continued = continued || strings.HasSuffix(text, "&&") || strings.HasSuffix(text, "|"); !continued || i == len(lines)-1 {
			commands, pending = append(commands, strings.Join(pending, " ")), nil
		}
	}
	if len(commands) > 1 && slices.ContainsFunc(commands, scriptLine().MatchString) {
		return []string{"set -e\n" + strings.Join(script, "\n")}
	}
	return commands
}
