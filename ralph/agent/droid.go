package agent

import (
	"bytes"
	"slices"

	"git-dex/ralph/place"
)

func droid() *cli {
	return &cli{
		name:       "droid",
		install:    "npm install -g droid",
		login:      "droid",
		keys:       []string{"FACTORY_API_KEY"},
		interprets: true,
		command:    droidCommand,
		listen: func(r *report) listener {
			return readEvents(r, weighDroid, (&droidStream{report: r}).handle)
		},
	}
}

func droidCommand(l launch) place.Command {
	// Its levels of autonomy go by the model's own word, and one refusal ends the run.
	var access []string
	switch {
	case l.writes:
		access = []string{"--skip-permissions-unsafe"}
	case l.confined:
		access = []string{"--skip-permissions-unsafe", "--only-tools", "Read,Grep,Glob,LS,Execute"}
	default:
		access = []string{"--only-tools", "Read,Grep,Glob,LS"}
	}
	const state = "~/.factory"
	return place.Command{
		Argv: slices.Concat([]string{"droid", "exec", "-o", "stream-json"}, access, option("-m", l.Model), option("-r", l.Effort)),
		Access: place.Access{
			Writable: []string{state},
			ReadOnly: under(state, "settings.json", "settings.local.json", "config.json", "mcp.json", "hooks.json", "AGENTS.md",
				"commands", "droids", "hooks", "plugins", "skills"),
		},
	}
}

func weighDroid(head []byte) worth {
	switch {
	case bytes.HasPrefix(head, []byte(`{"type":"completion"`)):
		return decisive
	case bytes.HasPrefix(head, []byte(`{"type":"tool_result"`)), bytes.HasPrefix(head, []byte(`{"type":"message","role":"user"`)):
		return noise
	}
	return progress
}

type droidEvent struct {
	Type, Role, Text, Message, ToolName, FinalText string
	Parameters                                     toolInput
	Usage                                          claudeUsage
}

type droidStream struct {
	*report
	// monologue counts the messages since the last tool call.
	monologue int
}

func (s *droidStream) handle(e *droidEvent) {
	switch e.Type {
	case "message":
		if e.Role != "assistant" {
			return
		}
		s.said(e.Text)
		// At the output limit droid asks again without end, and never falls idle.
		if s.monologue++; s.monologue == 10 {
			s.abort(cutOff())
		}
	case "tool_call":
		s.monologue = 0
		s.used(e.ToolName, e.Parameters.String())
	case "error":
		// The first error is the cause, and the next only says "Exec failed".
		if s.failure == nil && !s.stopping() {
			s.fail(statusFailure(e.Message))
		}
	case "completion":
		s.usage, s.answer = e.Usage.usage(), e.FinalText
		switch {
		case s.stopping(): // droid answers a signal with a completion, however far it got
		case s.usage.Output == 0 && s.usage.Tokens() > 0: // output is counted at a reply's end
			s.fail(&Failure{Kind: Transient, what: "lost its connection to the model"})
		default:
			s.finish()
		}
	}
}
