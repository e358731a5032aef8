package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// chat is OpenAI's Chat Completions API.
type chat struct{ openAI }

func (chat) read(body []byte) (t turn, err error) {
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []message
	}
	err = json.Unmarshal(body, &request)
	for _, tool := range request.Tools {
		t.tools = append(t.tools, tool.Function.Name)
	}
	for _, message := range request.Messages {
		switch message.Role {
		case "assistant":
			t.modelSpoke()
		case "user":
			t.userSaid(message.Content)
		case "tool":
			t.results = append(t.results, message.Content.String())
		}
	}
	return t, err
}

type chatChunk struct {
	ID      string       `json:"id"`
	Choices []chatChoice `json:"choices"`
	Usage   chatUsage    `json:"usage"`
}

type chatChoice struct {
	Delta        chatDelta `json:"delta"`
	FinishReason string    `json:"finish_reason"`
}

type chatDelta struct {
	Role      string     `json:"role"`
	Content   string     `json:"content,omitempty"`
	ToolCalls []chatCall `json:"tool_calls,omitempty"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatUsage struct {
	Input  int          `json:"prompt_tokens"`
	Cached openAICached `json:"prompt_tokens_details"`
	Output int          `json:"completion_tokens"`
	Total  int          `json:"total_tokens"`
}

func (chat) stream(w http.ResponseWriter, r reply) {
	choice := chatChoice{chatDelta{Role: "assistant", Content: r.text}, "stop"}
	if r.tool != "" {
		choice.Delta.ToolCalls = []chatCall{{ID: newID("call_"), Type: "function", Function: chatFunction{r.tool, encode(r.args)}}}
		choice.FinishReason = "tool_calls"
	}
	usage := chatUsage{inputTokens, openAICached{CachedTokens}, OutputTokens, totalTokens}
	sendEvent(w, "", chatChunk{newID("chatcmpl-"), []chatChoice{choice}, usage})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
