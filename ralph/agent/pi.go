package agent

import (
	"bytes"
	"slices"
	"strings"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

func pi() *cli {
	return &cli{
		name:        "pi",
		install:     "npm install -g @mariozechner/pi-coding-agent",
		login:       "pi",
		spareKeys:   vendorKeys(),
		nesting:     []string{"PI_CODING_AGENT"},
		reportsCost: true,
		interprets:  true,
		command:     piCommand,
		diagnose:    diagnosePi,
		listen: func(r *report) listener {
			return readEvents(r, weighPi, piStream{r}.handle)
		},
	}
}

func piCommand(l launch) place.Command {
	// An extension is a program, and pi would load the repository's along with the user's.
	argv := []string{"pi", "-p", "--mode", "json", "--no-session", "--no-extensions"}
	var tools string
	switch {
	case l.writes:
	case l.confined:
		tools = "read,bash"
	default:
		tools = "read,grep,find,ls"
	}
	state := l.env.dir("PI_CODING_AGENT_DIR", "~/.pi/agent")
	return place.Command{
		Argv: slices.Concat(argv, option("--tools", tools), option("--model", l.Model), option("--thinking", l.Effort)),
		Access: place.Access{
			Writable: []string{state},
			ReadOnly: under(state, "settings.json", "models.json", "AGENTS.md", "CLAUDE.md", "SYSTEM.md", "APPEND_SYSTEM.md",
				"bin", "extensions", "git", "prompts", "skills"),
		},
	}
}

// diagnosePi knows the refusals that come before any request.
func diagnosePi(stderr string) *Failure {
	switch {
	case mentions(stderr, "no api key", "use /login"):
		return &Failure{Kind: Login}
	case mentions(stderr, "--list-models"):
		return &Failure{Kind: Refused}
	}
	return nil
}

// weighPi leaves out most events, since pi repeats each message in several.
func weighPi(head []byte) worth {
	switch {
	case bytes.HasPrefix(head, []byte(`{"type":"message_end","message":{"role":"assistant"`)):
		return decisive
	case bytes.HasPrefix(head, []byte(`{"type":"auto_retry_start"`)):
		return progress
	}
	return noise
}

type piEvent struct {
	Type, ErrorMessage string
	Message            struct {
		StopReason, ErrorMessage string
		Content                  []struct {
			Type, Text, Name string
			Arguments        toolInput
		}
		Usage struct {
			Input, Output, CacheRead, CacheWrite int64
			Cost                                 struct{ Total float64 }
		}
	}
}

type piStream struct{ *report }

func (s piStream) handle(e *piEvent) {
	// pi goes on after a retry or a compaction, so only the last message counts.
	s.answer, s.answered, s.failure = "", false, nil
	if e.Type == "auto_retry_start" {
		s.retrying(statusFailure(e.ErrorMessage))
		return
	}
	reply, used := e.Message, e.Message.Usage
	s.usage = s.usage.Plus(event.Usage{Input: used.Input + used.CacheWrite, Cached: used.CacheRead, Output: used.Output, Cost: used.Cost.Total})
	var text strings.Builder
	for _, block := range reply.Content {
		text.WriteString(block.Text)
	}
	s.said(text.String())
	for _, block := range reply.Content {
		if block.Type == "toolCall" {
			s.used(block.Name, block.Arguments.String())
		}
	}
	switch reply.StopReason {
	case "toolUse":
		s.goingOn()
	case "stop":
		s.finish()
	case "length":
		s.fail(cutOff())
	case "error":
		s.fail(statusFailure(reply.ErrorMessage))
	}
}
