package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

func opencode() *cli {
	return &cli{
		name:        "opencode",
		install:     "npm install -g opencode-ai",
		login:       "opencode auth login",
		spareKeys:   vendorKeys(),
		nesting:     []string{"OPENCODE", "OPENCODE_PID"},
		reportsCost: true,
		startsAlone: true, // its first start creates a database, and a second one trips over that
		command:     opencodeCommand,
		listen: func(r *report) listener {
			return readEvents(r, weighOpencode, (&opencodeStream{report: r}).handle)
		},
	}
}

func opencodeCommand(l launch) place.Command {
	// It works in $PWD without --dir, asks the model for a title without
	// --title, and ends at the first question of permission without --auto.
	argv := []string{"opencode", "run", "--format", "json", "--dir", l.dir, "--title", "git-dex", "--auto"}
	var env []string
	switch {
	case l.writes:
	case l.confined:
		env = []string{`OPENCODE_PERMISSION={"edit":"deny"}`}
	default:
		env = []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`}
	}
	own := func(key, usual string) string { return path.Join(l.env.dir(key, usual), "opencode") }
	config := own("XDG_CONFIG_HOME", "~/.config")
	return place.Command{
		Argv: slices.Concat(argv, option("-m", l.Model), option("--variant", l.Effort)),
		Env:  env,
		Access: place.Access{
			Writable: []string{config, own("XDG_DATA_HOME", "~/.local/share"), own("XDG_STATE_HOME", "~/.local/state"), own("XDG_CACHE_HOME", "~/.cache")},
			ReadOnly: under(config, "opencode.json", "opencode.jsonc", "config.json", "AGENTS.md",
				"agent", "agents", "command", "commands", "plugin", "plugins", "skill", "skills", "tool", "tools"),
		},
	}
}

func weighOpencode(head []byte) worth {
	if bytes.HasPrefix(head, []byte(`{"type":"text"`)) {
		return decisive
	}
	return progress
}

type opencodeEvent struct {
	Type string
	Part struct {
		Text, Tool, Reason string
		State              struct{ Input toolInput }
		Cost               float64
		Tokens             struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders struct {
				RetryAfter string `json:"retry-after"`
			}
		}
	}
}

type opencodeStream struct {
	*report
	// cutSteps counts the replies in a row that broke off.
	cutSteps int
}

func (s *opencodeStream) handle(e *opencodeEvent) {
	switch e.Type {
	case "step_start":
		s.answer, s.answered = "", false
	case "text":
		s.said(e.Part.Text)
	case "tool_use":
		s.used(e.Part.Tool, e.Part.State.Input.String())
	case "step_finish":
		tokens := e.Part.Tokens
		s.usage = s.usage.Plus(event.Usage{
			Input: tokens.Input + tokens.Cache.Write, Cached: tokens.Cache.Read, Output: tokens.Output + tokens.Reasoning, Cost: e.Part.Cost,
		})
		s.endStep(e.Part.Reason)
	case "error":
		s.fail(opencodeFailure(e))
	}
}

func (s *opencodeStream) endStep(reason string) {
	if reason == "unknown" {
		// opencode asks again without end, and never falls idle.
		if s.cutSteps++; s.cutSteps == 5 {
			s.abort(&Failure{Kind: Transient, what: "kept losing its connection to the model"})
		}
		return
	}
	s.cutSteps = 0
	switch reason {
	case "tool-calls":
		s.goingOn()
	case "stop":
		s.finish()
	case "length":
		s.fail(cutOff())
	}
}

func opencodeFailure(e *opencodeEvent) *Failure {
	data := e.Error.Data
	failure := apiFailure(data.StatusCode, cmp.Or(data.Message, e.Error.Name))
	seconds, _ := strconv.Atoi(data.ResponseHeaders.RetryAfter)
	switch wait := time.Duration(seconds) * time.Second; {
	case e.Error.Name == "ContextOverflowError":
		failure.Kind = ContextTooLong
	case e.Error.Name == "ProviderAuthError":
		failure.Kind = Login
	case mentions(data.Message, "model not found"):
		failure.Kind = Refused
	case data.StatusCode == http.StatusTooManyRequests && wait >= time.Minute:
		failure.Kind, failure.reset = UsageLimit, time.Now().Add(wait)
	}
	return failure
}
