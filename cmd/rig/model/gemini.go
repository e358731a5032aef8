package model

import (
	"encoding/json"
	"net/http"
)

// gemini is the Gemini API.
type gemini struct{}

func (gemini) read(body []byte) (t turn, err error) {
	var request struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []geminiContent
	}
	err = json.Unmarshal(body, &request)
	for _, tool := range request.Tools {
		for _, function := range tool.FunctionDeclarations {
			t.tools = append(t.tools, function.Name)
		}
	}
	for _, message := range request.Contents {
		for _, p := range message.Parts {
			switch {
			case message.Role == "model":
				t.modelSpoke()
			case p.Result != nil:
				t.results = append(t.results, p.Result.Response.Output+p.Result.Response.Error)
			default:
				t.userSaid(content{{Text: p.Text}})
			}
		}
	}
	return t, err
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text   string        `json:"text,omitempty"`
	Call   geminiCall    `json:"functionCall,omitzero"`
	Result *geminiResult `json:"functionResponse,omitempty"`
}

type geminiCall struct {
	Name string    `json:"name"`
	Args shellArgs `json:"args"`
}

type geminiResult struct {
	Response struct{ Output, Error string }
}

type geminiChunk struct {
	Candidates []geminiCandidate `json:"candidates"`
	Usage      geminiUsage       `json:"usageMetadata"`
}

type geminiCandidate struct {
	Content      geminiContent `json:"content"`
	FinishReason string        `json:"finishReason"`
}

type geminiUsage struct {
	Input  int `json:"promptTokenCount"`
	Cached int `json:"cachedContentTokenCount"`
	Output int `json:"candidatesTokenCount"`
	Total  int `json:"totalTokenCount"`
}

func (gemini) stream(w http.ResponseWriter, r reply) {
	message := geminiContent{"model", []geminiPart{{Text: r.text, Call: geminiCall{r.tool, r.args}}}}
	usage := geminiUsage{inputTokens, CachedTokens, OutputTokens, totalTokens}
	sendEvent(w, "", geminiChunk{[]geminiCandidate{{message, "STOP"}}, usage})
}

func (gemini) refuse(w http.ResponseWriter, f Failure) {
	type detail struct {
		Code    int    `json:"code"`
		Status  string `json:"status"`
		Message string `json:"message"`
	}
	d := map[Failure]detail{
		Unauthorized:   {http.StatusUnauthorized, "UNAUTHENTICATED", "The credentials are not valid."},
		UsageLimit:     {http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "You exceeded your current quota. Please retry in 3600s."},
		Overloaded:     {http.StatusServiceUnavailable, "UNAVAILABLE", "The model is overloaded."},
		ContextTooLong: {http.StatusBadRequest, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed."},
	}[f]
	sendError(w, d.Code, struct {
		Error detail `json:"error"`
	}{d})
}
