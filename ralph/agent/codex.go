package agent

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"git-dex/gitx/lazy"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

func codex() *cli {
	return &cli{
		name:      "codex",
		install:   "npm install -g @openai/codex",
		login:     "codex login",
		keys:      []string{"CODEX_API_KEY"},
		spareKeys: []string{"OPENAI_API_KEY"},
		nesting:   []string{"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "CODEX_CI"},
		maxPrompt: 1 << 20,
		command:   codexCommand,
		listen: func(r *report) listener {
			return readEvents(r, weighCodex, func(e *codexEvent) { e.apply(r) })
		},
	}
}

func codexCommand(l launch) place.Command {
	// With analytics on and no route to their server, codex lingers for 5 s.
	argv := slices.Concat([]string{"codex", "exec", "--json", "-c", "analytics.enabled=false"}, option("-m", l.Model))
	if l.Effort != "" {
		argv = append(argv, "-c", "model_reasoning_effort="+l.Effort)
	}
	switch {
	case l.confined:
		argv = append(argv, "-s", "danger-full-access")
	case l.writes:
		// Left alone, this mode lets nothing commit, fetch a dependency or fill a build cache.
		argv = append(argv, "-s", "workspace-write", "-c", "sandbox_workspace_write.network_access=true", "--add-dir", filepath.Join(l.dir, ".git"))
		for _, cache := range place.CacheDirs(l.env) {
			argv = append(argv, "--add-dir", cache)
		}
	default:
		argv = append(argv, "-s", "read-only")
	}
	state := l.env.dir("CODEX_HOME", "~/.codex")
	return place.Command{Argv: argv, Access: place.Access{
		Writable: []string{state},
		ReadOnly: under(state, "config.toml", "hooks.json", "AGENTS.md", "AGENTS.override.md", "hooks", "plugins", "prompts", "rules", "skills"),
	}}
}

func weighCodex(head []byte) worth {
	switch {
	case bytes.Contains(head, []byte(`"type":"agent_message"`)):
		return decisive
	case bytes.HasPrefix(head, []byte(`{"type":"item.completed"`)) && bytes.Contains(head, []byte(`"type":"command_execution"`)):
		return noise
	}
	return progress
}

type codexEvent struct {
	Type, Message string
	Error         struct{ Message string }
	Item          struct {
		Type, Text, Command, Tool, Query string
		Changes                          []struct{ Path string }
	}
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func (e *codexEvent) apply(r *report) {
	switch item := e.Item; {
	case e.Type == "item.completed" && item.Type == "agent_message":
		r.said(item.Text)
	case e.Type == "item.completed" && len(item.Changes) > 0:
		r.used("edit", item.Changes[0].Path)
	case e.Type == "item.started" && item.Command != "":
		r.used("shell", item.Command)
	case e.Type == "item.started" && item.Tool+item.Query != "":
		r.used(item.Tool, item.Query)
	case e.Type == "error" && strings.HasPrefix(e.Message, "Reconnecting"):
		r.retrying(codexFailure(e.Message))
	case e.Type == "turn.failed":
		r.fail(codexFailure(e.Error.Message))
	case e.Type == "turn.completed":
		r.usage = event.Usage{Input: max(0, e.Usage.Input-e.Usage.Cached), Cached: e.Usage.Cached, Output: e.Usage.Output}
		r.finish()
	}
}

var (
	codexStatus = lazy.Regexp(`status"?:? ?(\d{3})\b`)
	codexTime   = lazy.Regexp(`again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

func codexFailure(message string) *Failure {
	var status int
	if match := codexStatus().FindStringSubmatch(message); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	failure := apiFailure(status, message)
	failure.reset = codexReset(message, time.Now())
	return failure
}

// codexReset reads "try again at 7:52 PM", which is local time and has a date
// only if that is not today's. It returns zero for anything else.
func codexReset(message string, now time.Time) time.Time {
	match := codexTime().FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	const dateLayout = "Jan 2, 2006"
	date := match[1] + match[2]
	if date == "" {
		date = now.Format(dateLayout)
	}
	reset, _ := time.ParseInLocation(dateLayout+" 3:04 PM", date+" "+match[3], now.Location())
	if match[1] == "" && !reset.IsZero() && now.Sub(reset) > time.Hour {
		return reset.AddDate(0, 0, 1)
	}
	return reset
}
