package model

import (
	"net/http"
	"time"
)

// openAI is what the Responses and Chat Completions APIs share.
type openAI struct{}

type openAICached struct {
	Tokens int `json:"cached_tokens"`
}

func (openAI) refuse(w http.ResponseWriter, f Failure) {
	type detail struct {
		Type     string `json:"type"`
		Code     string `json:"code,omitempty"`
		Message  string `json:"message"`
		ResetsAt int64  `json:"resets_at,omitempty"`
	}
	send := func(status int, d detail) {
		sendError(w, status, struct {
			Error detail `json:"error"`
		}{d})
	}
	switch f {
	case Unauthorized:
		send(http.StatusUnauthorized, detail{Type: "invalid_request_error", Code: "invalid_api_key", Message: "Incorrect API key provided."})
	case UsageLimit:
		resets := time.Now().Add(limitResetsIn).Unix()
		send(http.StatusTooManyRequests, detail{Type: "usage_limit_reached", Message: "The usage limit has been reached", ResetsAt: resets})
	case Overloaded:
		send(http.StatusServiceUnavailable, detail{Type: "server_error", Code: "server_is_overloaded", Message: "The server is overloaded."})
	case ContextTooLong:
		send(http.StatusBadRequest, detail{Type: "invalid_request_error", Code: "context_length_exceeded", Message: "The input exceeds the context window."})
	}
}
