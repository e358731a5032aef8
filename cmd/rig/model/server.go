// Package model is a scripted stand-in for a model vendor, with which real
// coding CLIs run without an account or a network.
//
// It answers each user turn with one call to the CLI's own shell tool, which
// runs a script. What the script prints then becomes the model's final answer.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Every reply reports these token counts, so that a client's sums can be checked.
const (
	FreshTokens  = 100
	CachedTokens = 40
	OutputTokens = 10

	inputTokens = FreshTokens + CachedTokens
	totalTokens = inputTokens + OutputTokens
)

// Failure is a way for a vendor to refuse a request.
type Failure int

// The failures, each sent in the words of the API that was called.
const (
	Unauthorized Failure = iota
	UsageLimit
	Overloaded
	ContextTooLong
)

// limitResetsIn is how long a UsageLimit claims to last.
const limitResetsIn = time.Hour

// Server is an http.Handler that speaks Anthropic Messages, OpenAI Responses,
// Chat Completions and Gemini. It serves any number of conversations at once.
type Server struct {
	// Script is run by sh, with the path of a file that holds the prompt.
	Script string
	// PromptDir takes those files. The CLI's shell must be able to read it.
	PromptDir string
	// The first FailFirst requests get Failure.
	FailFirst int
	Failure   Failure

	mu       sync.Mutex
	requests []string
}

// api is one vendor's protocol.
type api interface {
	read(body []byte) (turn, error)
	stream(w http.ResponseWriter, r reply)
	refuse(w http.ResponseWriter, f Failure)
}

func apiAt(path string) api {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return anthropic{}
	case strings.HasSuffix(path, "/responses"):
		return responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		return chat{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini{}
	}
	return nil
}

// Requests returns the body of each request for a reply so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// record keeps a request and returns how many there have been.
func (s *Server) record(body []byte) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, string(body))
	return len(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	vendor := apiAt(r.URL.Path)
	if vendor == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
	} else if err := s.serve(w, r, vendor); err != nil {
		http.Error(w, "scripted model: "+err.Error(), http.StatusBadRequest) // No client retries a 400.
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, vendor api) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if s.record(body) <= s.FailFirst {
		if s.Failure == UsageLimit {
			w.Header().Set("Retry-After", fmt.Sprint(limitResetsIn.Seconds()))
		}
		w.Header().Set("Content-Type", "application/json")
		vendor.refuse(w, s.Failure)
		return nil
	}
	t, err := vendor.read(body)
	if err != nil {
		return err
	}
	next, err := s.answer(t)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	vendor.stream(w, next)
	return nil
}

// encode turns one of this package's wire types, which cannot fail, into JSON.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func sendError(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

// sendEvent writes one server-sent event. Some APIs leave theirs unnamed.
func sendEvent(w io.Writer, name string, data any) {
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(data))
}
