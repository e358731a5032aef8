package shell

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph/event"
)

type command struct {
	name, takes, about string
	// run is nil for a command of git dex, which takes its usual arguments and flags.
	run func(s *session, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{name: "/mode", takes: "[MODE]", about: "Switch to chat, planning or execution"},
		{"/plan", "[REQUEST]", "Draft a plan, or show the current one", (*session).plan},
		{name: "/run", takes: "[PLAN|FILE]", about: "Build a plan, then review and fix"},
		{name: "/review", takes: "[BRANCH]", about: "Review the branch; --fix mends it"},
		{name: "/finalize", takes: "[BRANCH]", about: "Squash, rebase and recheck for merging"},
		{"/resume", "", "Go on with the work that stopped", (*session).resume},
		{"/diff", "[BRANCH]", "Show what the branch changes", (*session).diff},
		{name: "/status", about: "Show where things stand"},
		{name: "/findings", takes: "[dismiss ID]", about: "List the findings, or dismiss one"},
		{name: "/score", about: "Show each agent's record"},
		{name: "/agents", about: "List the agents and their roles"},
		{"/remember", "[NOTE]", "Pin a note for later prompts, or list the notes", (*session).remember},
		{"/forget", "N", "Unpin a note", (*session).forget},
		{"/clear", "", "Start the conversation afresh", (*session).clear},
		{"/help", "", "List the commands and keys", (*session).help},
		{"/exit", "", "End the session", func(s *session, _ context.Context, _ string) error { s.exit = true; return nil }},
	}
}

func findCommand(name string) (command, bool) {
	for _, c := range commands() {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

func isCommand(text string) bool {
	name, _ := splitCommand(text)
	_, found := findCommand(name)
	return found
}

// splitCommand gives no name for text that is no command, such as a question that starts with a path.
func splitCommand(text string) (name, argument string) {
	name, argument = firstWord(text)
	if !strings.HasPrefix(name, "/") || strings.ContainsAny(name[1:], "/.") {
		return "", text
	}
	return strings.ToLower(name), argument
}

func firstWord(text string) (word, rest string) {
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// option is a row of the menu.
type option struct{ text, about string }

// completions lists all that could stand where the user is typing.
func completions(typed string, plans []string) (options []option) {
	switch name, _, hasArgument := strings.Cut(typed, " "); {
	case !hasArgument:
		for _, c := range commands() {
			options = append(options, option{c.name, c.about})
		}
	case name == "/mode":
		for _, m := range modes {
			options = append(options, option{"/mode " + m.name, m.hint})
		}
	case name == "/run" && typed != "/run ": // Alone, it means the current plan.
		for _, plan := range plans {
			options = append(options, option{text: "/run " + plan})
		}
	}
	return options
}

func (s *session) do(ctx context.Context, sent entry) error {
	name, argument := splitCommand(sent.text)
	if name == "" {
		switch sent.mode {
		case chatting:
			return s.chat(ctx, argument)
		case planning:
			return s.execute(ctx, "plan", "--", argument)
		default:
			return s.execute(ctx, "--", argument)
		}
	}
	c, found := findCommand(name)
	if !found {
		return gitx.Usagef("%s is not a command; /help lists them", name)
	} else if c.run != nil {
		return c.run(s, ctx, argument)
	}
	args, err := shellquote.Split(argument)
	if err != nil {
		return gitx.Usagef("a quote is left open; close it")
	}
	return s.execute(ctx, append([]string{name[1:]}, args...)...)
}

func (s *session) execute(ctx context.Context, args ...string) error {
	if slices.Contains(args, "-") {
		return gitx.Usagef("a session has no standard input to read; type or paste the text")
	}
	// A request that is incomplete may have been rejected, and is not to be planned again.
	isRequest := args[0] == "plan" || args[0] == "--"
	switch result := s.Execute(ctx, s, args); {
	case result == event.Interrupted || result == event.Incomplete && !isRequest:
		s.unfinished = args
	case result == ui.Invalid: // Nothing ran.
	case isRequest || args[0] == "run" || slices.Equal(args, s.unfinished):
		s.unfinished = nil
	}
	return nil
}

// plan takes flags only before the request, whose quotes and dashes are its own.
func (s *session) plan(ctx context.Context, request string) error {
	if request == "" {
		return s.execute(ctx, "show")
	}
	args := []string{"plan"}
	for strings.HasPrefix(request, "-") && !strings.HasPrefix(request, "- ") {
		var flag string
		flag, request = firstWord(request)
		args = append(args, flag)
	}
	return s.execute(ctx, append(args, "--", request)...)
}

func (s *session) resume(ctx context.Context, _ string) error {
	if s.unfinished == nil {
		return s.execute(ctx, "run")
	}
	return s.execute(ctx, s.unfinished...)
}

func (s *session) Spell(line string) string {
	if rest, isOurs := strings.CutPrefix(line, "git dex "); isOurs && isCommand("/"+rest) {
		return "/" + rest
	}
	return line
}

func (s *session) help(context.Context, string) error {
	var rows [][]ui.Styled
	for _, c := range commands() {
		rows = append(rows, []ui.Styled{s.page.Paint(ui.Cyan, c.name) + " " + s.page.Paint(ui.Dim, c.takes), s.page.Paint(ui.Plain, c.about)})
	}
	s.page.Table("  ", rows)
	s.page.Block("  ", ui.Dim, " \nFlags are those of the command line, as in /run --no-review; -h lists them.\n"+
		"Tab completes · ↑↓ history · Ctrl-J or Alt-Enter new line · Ctrl-C stops work")
	return nil
}
