package agent

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

func gemini() *cli {
	return &cli{
		name:       "gemini",
		install:    "npm install -g @google/gemini-cli",
		login:      "gemini",
		spareKeys:  []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		nesting:    []string{"GEMINI_CLI"},
		noEffort:   true,
		interprets: true,
		file:       geminiPolicy,
		command:    geminiCommand,
		listen: func(r *report) listener {
			s := &geminiStream{report: r}
			return afterEnd(readEvents(r, weighGemini, s.handle), s.exited)
		},
	}
}

// geminiPolicy takes tools away. No approval mode does: the model can leave plan mode unasked.
func geminiPolicy(l launch) (name, content string) {
	denied := `"enter_plan_mode", "exit_plan_mode"`
	if !l.writes {
		denied += `, "write_file", "replace"`
	}
	if !l.writes && !l.confined {
		denied += `, "run_shell_command"`
	}
	return "policy.toml", "[[rule]]\ntoolName = [" + denied + "]\ndecision = \"deny\"\npriority = 999\n"
}

func geminiCommand(l launch) place.Command {
	approval := "default"
	if l.writes || l.confined {
		approval = "yolo"
	}
	var env []string
	if l.confined {
		env = []string{"GEMINI_SANDBOX=false"}
	}
	state := path.Join(l.env.dir("GEMINI_CLI_HOME", "~"), ".gemini")
	// --policy replaces the user's own policies, so they are named too.
	argv := []string{"gemini", "-o", "stream-json", "--skip-trust", "--approval-mode", approval, "--policy", l.file, "--policy", path.Join(state, "policies")}
	return place.Command{
		Argv:  slices.Concat(argv, option("-m", l.Model)),
		Env:   env,
		Stdin: strings.NewReader(escapeMentions(l.prompt)),
		Access: place.Access{
			Writable: []string{state},
			ReadOnly: under(state, "settings.json", "trustedFolders.json", ".env", "GEMINI.md",
				"agents", "commands", "extensions", "hooks", "policies", "skills"),
		},
	}
}

func weighGemini(head []byte) worth {
	switch {
	case bytes.Contains(head, []byte(`"role":"assistant"`)):
		return decisive
	case bytes.HasPrefix(head, []byte(`{"type":"tool_result"`)), bytes.Contains(head, []byte(`"role":"user"`)):
		return noise
	}
	return progress
}

type geminiEvent struct {
	Type, Role, Content, Message, Status string
	Tool                                 string `json:"tool_name"`
	Parameters                           toolInput
	Error                                struct{ Type, Message string }
	Stats                                struct {
		Input, Cached int64
		Total         int64 `json:"total_tokens"`
	}
}

type geminiStream struct {
	*report
	// pieces holds the message that is arriving, and complaint the last error.
	pieces    strings.Builder
	complaint string
}

func (s *geminiStream) handle(e *geminiEvent) {
	switch e.Type {
	case "message":
		if e.Role == "assistant" && s.pieces.Len() <= maxAnswerLine {
			s.pieces.WriteString(e.Content)
			s.saying(e.Content)
		}
	case "tool_use":
		s.endMessage()
		s.used(e.Tool, e.Parameters.String())
	case "error":
		s.complaint = e.Message
	case "result":
		// Only the total includes the model's thoughts.
		s.usage = event.Usage{Input: e.Stats.Input, Cached: e.Stats.Cached, Output: max(0, e.Stats.Total-e.Stats.Input-e.Stats.Cached)}
		s.endMessage()
		switch {
		case e.Error.Type == "FatalCancellationError": // whoever stopped it knows why
		case e.Status != "success":
			s.complaint = cmp.Or(e.Error.Message, s.complaint)
			s.fail(geminiFailure(0, s.complaint))
		case len(s.answer) > maxAnswerLine:
			s.overflow()
		default:
			s.finish()
		}
	}
}

func (s *geminiStream) endMessage() {
	s.said(s.pieces.String())
	s.pieces.Reset()
}

// exited reads the HTTP status, which gemini gives only as its exit code, modulo 256.
func (s *geminiStream) exited(code int) {
	const noLogin = 41
	switch status := code + 256; {
	case s.answered:
	case code == noLogin:
		s.fail(&Failure{Kind: Login, Detail: s.complaint})
	case s.failure != nil && status >= 400:
		s.fail(geminiFailure(status, s.complaint))
	}
}

func geminiFailure(status int, message string) *Failure {
	switch {
	case mentions(message, "invalid authentication", "api key not valid", "api key expired"):
		return &Failure{Kind: Login, Detail: message}
	case mentions(message, "exhausted your", "exceeded your current quota"):
		return &Failure{Kind: UsageLimit, Detail: message}
	}
	return apiFailure(status, message)
}
