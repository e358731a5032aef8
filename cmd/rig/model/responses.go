package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// codeTool takes JavaScript, through which codex's newer models reach the shell.
const codeTool = "exec"

// codeToRun runs a command to its end, however often the shell hands control back.
const codeToRun = `// @exec: {"yield_time_ms": 600000}
const args = %s;
const outputs = [];
for (let step = await tools.exec_command(args); ; ) {
  outputs.push(step.output);
  if (!step.session_id) break;
  step = await tools.write_stdin({session_id: step.session_id, chars: "", yield_time_ms: args.yield_time_ms});
}
text(outputs.join(""));`

// responses is OpenAI's Responses API.
type responses struct{ openAI }

// responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Name  string
	Tools []responsesTool
}

func toolNames(tools []responsesTool) (names []string) {
	for _, tool := range tools {
		names = append(append(names, tool.Name), toolNames(tool.Tools)...)
	}
	return names
}

func (responses) read(body []byte) (t turn, err error) {
	var request struct {
		Tools []responsesTool
		Input []struct {
			Type, Role      string
			Content, Output content
			Tools           []responsesTool
		}
	}
	err = json.Unmarshal(body, &request)
	t.tools = toolNames(request.Tools)
	for _, item := range request.Input {
		t.tools = append(t.tools, toolNames(item.Tools)...)
		switch {
		case item.Role == "assistant" || strings.HasSuffix(item.Type, "_call"):
			t.modelSpoke()
		case item.Role == "user":
			t.userSaid(item.Content)
		case strings.HasSuffix(item.Type, "_call_output"):
			t.results = append(t.results, item.Output.String())
		}
	}
	return t, err
}

type responsesEvent struct {
	Type     string         `json:"type"`
	Item     responsesItem  `json:"item,omitzero"`
	Response responsesState `json:"response,omitzero"`
}

type responsesItem struct {
	ID        string  `json:"id"`
	Type      string  `json:"type"`
	Role      string  `json:"role,omitempty"`
	Content   content `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Input     string  `json:"input,omitempty"`
}

type responsesState struct {
	ID     string         `json:"id"`
	Status string         `json:"status"`
	Usage  responsesUsage `json:"usage,omitzero"`
}

type responsesUsage struct {
	Input  int          `json:"input_tokens"`
	Cached openAICached `json:"input_tokens_details"`
	Output int          `json:"output_tokens"`
	Total  int          `json:"total_tokens"`
}

func (responses) stream(w http.ResponseWriter, r reply) {
	item := responsesItem{ID: newID("item_"), CallID: newID("call_"), Name: r.tool}
	switch r.tool {
	case "":
		item = responsesItem{ID: item.ID, Type: "message", Role: "assistant", Content: content{{Type: "output_text", Text: r.text}}}
	case codeTool:
		item.Type, item.Input = "custom_tool_call", fmt.Sprintf(codeToRun, encode(r.args))
	default:
		item.Type, item.Arguments = "function_call", encode(r.args)
	}
	id := newID("resp_")
	usage := responsesUsage{inputTokens, openAICached{CachedTokens}, OutputTokens, totalTokens}
	for _, event := range []responsesEvent{
		{Type: "response.created", Response: responsesState{ID: id, Status: "in_progress"}},
		{Type: "response.output_item.done", Item: item},
		{Type: "response.completed", Response: responsesState{ID: id, Status: "completed", Usage: usage}},
	} {
		sendEvent(w, event.Type, event)
	}
}
