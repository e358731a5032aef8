package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// CLIs add exit codes and timings to a tool's output, so the script's own is fenced.
const fenceOpen, fenceClose = "<<<script\n", "script>>>"

// turn is the tools that a CLI offers, and what it has sent since the model last spoke.
type turn struct {
	tools   []string
	prompt  []string
	results []string
}

// modelSpoke forgets what the model has already answered.
func (t *turn) modelSpoke() { t.prompt, t.results = nil, nil }

// userSaid adds to the prompt, leaving out the context that CLIs slip in beside it.
func (t *turn) userSaid(parts content) {
	for _, p := range parts {
		opens := func(tag string) bool { return strings.HasPrefix(strings.TrimSpace(p.Text), tag) }
		if p.Text != "" && !opens("<system-reminder>") && !opens("<environment_context>") && !opens("<session_context>") {
			t.prompt = append(t.prompt, p.Text)
		}
	}
}

type message struct {
	Role    string
	Content content
}

// content is the body of a message: a list of parts, or a bare string for one.
type content []part

type part struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content,omitempty"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]part)(c))
	}
	*c = content{{}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	var text strings.Builder
	for _, p := range c {
		text.WriteString(p.Text)
	}
	return text.String()
}

// reply is a call to a tool or, if tool is empty, the final text.
type reply struct {
	text string
	tool string
	args shellArgs
}

// shellArgs has the arguments of every CLI's shell tool. Some refuse any but their own.
type shellArgs struct {
	Command         string `json:"command,omitempty"`
	Cmd             string `json:"cmd,omitempty"`
	YieldMillis     int    `json:"yield_time_ms,omitempty"`
	Description     string `json:"description,omitempty"`
	Summary         string `json:"summary,omitempty"`
	RiskLevel       string `json:"riskLevel,omitempty"`
	RiskLevelReason string `json:"riskLevelReason,omitempty"`
}

// shellCall returns the arguments that make tool run line, if it is a shell.
func shellCall(tool, line string) (shellArgs, bool) {
	const purpose = "Run the script"
	switch tool {
	case "Bash", "bash", "run_shell_command": // claude; opencode and pi; gemini
		return shellArgs{Command: line, Description: purpose}, true
	case "exec_command", codeTool: // codex, which waits for 30 s at most
		return shellArgs{Cmd: line, YieldMillis: 30_000}, true
	case "Execute": // droid
		return shellArgs{Command: line, Summary: purpose, RiskLevel: "medium", RiskLevelReason: purpose}, true
	}
	return shellArgs{}, false
}

func isShell(tool string) bool {
	_, ok := shellCall(tool, "")
	return ok
}

func (s *Server) answer(t turn) (reply, error) {
	if len(t.results) > 0 {
		return reply{text: cmp.Or(unfence(t.results[len(t.results)-1]), "The script printed nothing.")}, nil
	}
	shell := slices.IndexFunc(t.tools, isShell)
	if shell < 0 { // A request for a title, say.
		return reply{text: "No shell tool was offered."}, nil
	}
	file, err := os.CreateTemp(s.PromptDir, "prompt-")
	if err != nil {
		return reply{}, err
	}
	_, err = file.WriteString(strings.Join(t.prompt, "\n"))
	line := fmt.Sprintf("echo '%s'; %s; echo '%s'",
		strings.TrimSpace(fenceOpen), shellquote.Join("sh", s.Script, file.Name()), fenceClose)
	args, _ := shellCall(t.tools[shell], line)
	return reply{tool: t.tools[shell], args: args}, errors.Join(err, file.Close())
}

// unfence returns the script's output or, if the script never ran, what the CLI said instead.
func unfence(result string) string {
	result = strings.ReplaceAll(result, "\r\n", "\n")
	if _, output, ran := strings.Cut(result, fenceOpen); ran {
		result, _, _ = strings.Cut(output, fenceClose)
	}
	return strings.TrimSpace(result)
}

func newID(prefix string) string { return prefix + rand.Text() }
