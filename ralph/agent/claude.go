package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

func claude() *cli {
	return &cli{
		name:        "claude",
		install:     "npm install -g @anthropic-ai/claude-code",
		login:       "claude auth login",
		keys:        []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"},
		nesting:     []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT"},
		reportsCost: true,
		interprets:  true,
		needsTemp:   true,
		command:     claudeCommand,
		listen: func(r *report) listener {
			return readEvents(r, weighClaude, (&claudeStream{report: r}).handle)
		},
	}
}

func claudeCommand(l launch) place.Command {
	// The repository's settings could run hooks. Leaving them out also leaves
	// out its CLAUDE.md, which comes back as that of an added directory.
	argv := []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--setting-sources", "user", "--add-dir", l.dir}
	argv = append(argv, option("--append-system-prompt-file", l.spareInstructions())...)
	if l.watched {
		argv = append(argv, "--include-partial-messages")
	}
	const noSandbox = `{"sandbox":{"enabled":false}}`
	// As root, claude refuses to skip permissions, so tools are allowed by name.
	var access []string
	switch {
	case l.confined && l.writes:
		access = []string{"--settings", noSandbox, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Edit,Write"}
	case l.confined:
		access = []string{"--settings", noSandbox, "--permission-mode", "dontAsk", "--allowedTools", "Bash,Read", "--disallowedTools", "Edit,Write,NotebookEdit"}
	case l.writes:
		access = []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash"}
	default:
		access = []string{"--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"}
	}
	state := l.env.dir("CLAUDE_CONFIG_DIR", "~/.claude")
	return place.Command{
		Argv: slices.Concat(argv, access, option("--model", l.Model), option("--effort", l.Effort)),
		Env:  []string{"CLAUDE_CODE_TMPDIR=" + l.temp, "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1"},
		Access: place.Access{
			Writable: []string{state},
			ReadOnly: under(state, "settings.json", "settings.local.json", ".claude.json", "CLAUDE.md",
				"agents", "commands", "hooks", "local", "output-styles", "plugins", "rules", "skills"),
		},
	}
}

// spareInstructions returns the AGENTS.md that claude reads where there is no
// CLAUDE.md, but not in an added directory. A link could lead anywhere, and gives "".
func spareInstructions(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, "CLAUDE.md")); err == nil {
		return ""
	}
	spare := filepath.Join(dir, "AGENTS.md")
	if info, err := os.Lstat(spare); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return spare
}

// weighClaude knows the result as the one event that need not start with its type.
func weighClaude(head []byte) worth {
	switch kind, typed := bytes.CutPrefix(head, []byte(`{"type":"`)); {
	case !typed, bytes.HasPrefix(kind, []byte(`result"`)):
		return decisive
	case bytes.HasPrefix(kind, []byte(`user"`)):
		return noise
	}
	return progress
}

type claudeEvent struct {
	Type, Subtype string
	Error         string
	ErrorStatus   int `json:"error_status"`
	Message       struct {
		ID      string
		Content []struct {
			Type, Text, Name string
			Input            toolInput
		}
		Usage claudeUsage
	}
	Event struct{ Delta struct{ Text string } }
	Limit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	IsError        bool `json:"is_error"`
	Result         string
	Errors         []string
	Status         int     `json:"api_error_status"`
	TerminalReason string  `json:"terminal_reason"`
	Cost           float64 `json:"total_cost_usd"`
	Usage          claudeUsage
	ModelUsage     map[string]struct{ InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int64 }
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) usage() event.Usage {
	return event.Usage{Input: u.Input + u.CacheWrite, Cached: u.CacheRead, Output: u.Output}
}

type claudeStream struct {
	*report
	lastMessage string
	retried     bool
	limited     bool
	reset       time.Time
}

func (s *claudeStream) handle(e *claudeEvent) {
	switch {
	case e.Type == "assistant" && e.Error == "":
		s.message(e)
	case e.Type == "stream_event" && e.Event.Delta.Text != "":
		s.saying(e.Event.Delta.Text)
	case e.Subtype == "api_retry":
		s.retried = true
		s.retrying(apiFailure(e.ErrorStatus, e.Error))
	case e.Type == "rate_limit_event":
		s.limited, s.reset = e.Limit.Status == "rejected", time.Unix(e.Limit.ResetsAt, 0)
	case e.Type == "result":
		s.usage = claudeTotal(e)
		if e.IsError {
			s.fail(s.classify(e))
		} else {
			s.answer = e.Result
			s.finish()
		}
	}
}

func (s *claudeStream) message(e *claudeEvent) {
	s.retried, s.answered = false, false
	// This count stands if the call is cut. Each block of a message repeats its usage.
	if e.Message.ID != s.lastMessage {
		s.lastMessage, s.usage = e.Message.ID, s.usage.Plus(e.Message.Usage.usage())
	}
	for _, block := range e.Message.Content {
		switch block.Type {
		case "text":
			s.said(block.Text)
		case "tool_use":
			s.used(block.Name, block.Input.String())
		}
	}
}

// claudeTotal prefers the count by model, which alone includes subagents.
func claudeTotal(result *claudeEvent) event.Usage {
	var total event.Usage
	for _, m := range result.ModelUsage {
		total = total.Plus(claudeUsage{m.InputTokens, m.CacheCreationInputTokens, m.CacheReadInputTokens, m.OutputTokens}.usage())
	}
	total = cmp.Or(total, result.Usage.usage())
	total.Cost = result.Cost
	return total
}

func (s *claudeStream) classify(result *claudeEvent) *Failure {
	failure := apiFailure(result.Status, cmp.Or(result.Result, strings.Join(result.Errors, "; ")))
	switch {
	case result.TerminalReason == "prompt_too_long":
		failure.Kind = ContextTooLong
	case result.TerminalReason == "budget_exhausted":
		failure.Kind = Budget
	case s.limited && (result.Status == http.StatusTooManyRequests || result.Status == 0):
		failure.Kind, failure.reset = UsageLimit, s.reset
	case result.Status == http.StatusTooManyRequests && !s.retried:
		// claude retries a 429 by itself, unless it is told to wait for long.
		failure.Kind = UsageLimit
	}
	return failure
}
