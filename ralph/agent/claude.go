package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
		rationed:    true,
		interprets:  true,
		needsTemp:   true,
		command:     claudeCommand,
		listen: func(r *report) listener {
			return readEvents(r, weighClaude, (&claudeStream{report: r, counted: map[string]bool{}}).handle)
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
	if l.ration > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(l.ration, 'f', -1, 32))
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
	StopReason     string  `json:"stop_reason"`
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

const outOfBudget = "budget_exhausted"

type claudeStream struct {
	*report
	// counted holds the ids of messages. Those of subagents arrive interleaved.
	counted map[string]bool
	retried bool
	limited bool
	reset   time.Time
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
		switch {
		case !e.IsError:
			s.answer = e.Result
			s.finish()
		case e.TerminalReason == outOfBudget && e.StopReason == "end_turn" && s.answer != "":
			s.finish() // The reply that used up the ration was the answer.
		default:
			s.fail(s.classify(e))
		}
	}
}

func (s *claudeStream) message(e *claudeEvent) {
	s.retried, s.answered = false, false
	// This count stands if the call is cut. Each block of a message repeats its usage.
	if !s.counted[e.Message.ID] {
		s.counted[e.Message.ID], s.usage = true, s.usage.Plus(e.Message.Usage.usage())
	}
	for _, block := range e.Message.Content {
		switch block.Type {
		case "text":
			s.said(block.Text)
		case "tool_use":
			s.used(block.Name, block.Input.String())
			s.goingOn()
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
	case result.TerminalReason == outOfBudget:
		failure.Kind = Budget
	case s.limited && (result.Status == http.StatusTooManyRequests || result.Status == 0):
		failure.Kind, failure.reset = UsageLimit, s.reset
	case result.Status == http.StatusTooManyRequests && !s.retried:
		// claude retries a 429 by itself, unless it is told to wait for long.
		failure.Kind = UsageLimit
	}
	return failure
}
