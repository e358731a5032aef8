package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) read(body []byte) (t turn, err error) {
	var request struct {
		Tools    []struct{ Name string }
		Messages []message
	}
	err = json.Unmarshal(body, &request)
	for _, tool := range request.Tools {
		t.tools = append(t.tools, tool.Name)
	}
	for _, message := range request.Messages {
		switch message.Role {
		case "assistant":
			t.modelSpoke()
		case "user":
			t.userSaid(message.Content)
			for _, p := range message.Content {
				if p.Type == "tool_result" {
					t.results = append(t.results, p.Content.String())
				}
			}
		}
	}
	return t, err
}

type anthropicEvent struct {
	Type    string           `json:"type"`
	Index   int              `json:"index"`
	Message anthropicMessage `json:"message,omitzero"`
	Block   anthropicBlock   `json:"content_block,omitzero"`
	Delta   anthropicDelta   `json:"delta,omitzero"`
	Usage   anthropicUsage   `json:"usage,omitzero"`
}

type anthropicMessage struct {
	ID      string           `json:"id"`
	Type    string           `json:"type"`
	Role    string           `json:"role"`
	Model   string           `json:"model"`
	Content []anthropicBlock `json:"content"`
	Usage   anthropicUsage   `json:"usage"`
}

type anthropicBlock struct {
	Type  string     `json:"type"`
	Text  *string    `json:"text,omitempty"`
	ID    string     `json:"id,omitempty"`
	Name  string     `json:"name,omitempty"`
	Input *shellArgs `json:"input,omitempty"`
}

type anthropicDelta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (anthropic) stream(w http.ResponseWriter, r reply) {
	block := anthropicBlock{Type: "text", Text: new("")}
	delta, stop := anthropicDelta{Type: "text_delta", Text: r.text}, "end_turn"
	if r.tool != "" {
		block = anthropicBlock{Type: "tool_use", ID: newID("toolu_"), Name: r.tool, Input: &shellArgs{}}
		delta, stop = anthropicDelta{Type: "input_json_delta", PartialJSON: encode(r.args)}, "tool_use"
	}
	usage := anthropicUsage{Input: FreshTokens, CacheRead: CachedTokens, Output: OutputTokens}
	message := anthropicMessage{
		ID: newID("msg_"), Type: "message", Role: "assistant", Model: "scripted", Content: []anthropicBlock{}, Usage: usage,
	}
	for _, event := range []anthropicEvent{
		{Type: "message_start", Message: message},
		{Type: "content_block_start", Block: block},
		{Type: "content_block_delta", Delta: delta},
		{Type: "content_block_stop"},
		{Type: "message_delta", Delta: anthropicDelta{StopReason: stop}, Usage: usage},
		{Type: "message_stop"},
	} {
		sendEvent(w, event.Type, event)
	}
}

func (anthropic) refuse(w http.ResponseWriter, f Failure) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	send := func(status int, kind, message string) {
		sendError(w, status, struct {
			Type  string `json:"type"`
			Error detail `json:"error"`
		}{"error", detail{kind, message}})
	}
	switch f {
	case Unauthorized:
		send(http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
	case UsageLimit:
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(time.Now().Add(limitResetsIn).Unix()))
		send(http.StatusTooManyRequests, "rate_limit_error", "The account is over its rate limit.")
	case Overloaded:
		send(529, "overloaded_error", "Overloaded")
	case ContextTooLong:
		send(http.StatusBadRequest, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum")
	}
}
