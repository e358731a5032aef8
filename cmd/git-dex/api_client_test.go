package main

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"git-dex/cmd/rig"
	"git-dex/ralph/event"
)

// apiClient talks to a server of its own, and checks each request and reply against the OpenAPI file.
type apiClient struct {
	*rig.Served
	t         *testing.T
	world     *rig.World
	dir, repo string
	doc       *openapi3.T
	router    routers.Router
	// succeeded holds the routes that gave a 2xx.
	succeeded map[string]bool
}

// newAPIClient serves a new repository whose agent has these shell functions.
func newAPIClient(t *testing.T, agent string) *apiClient {
	t.Parallel()
	c := &apiClient{t: t, dir: t.TempDir(), succeeded: map[string]bool{}}
	c.repo = filepath.Join(c.dir, "repo")
	var err error
	c.doc, err = openapi3.NewLoader().LoadFromFile("../web/openapi.yaml")
	c.ok(err)
	c.router, err = legacy.NewRouter(c.doc) // It validates the file.
	c.ok(err)
	c.world, err = newWorld(c.dir)
	c.ok(err)
	c.ok(rig.Files{"agent.sh": agent}.Write(c.dir))
	c.ok(c.world.InitRepo(c.repo, rig.Files{"start.txt": "start\n"}))
	c.Served, err = c.world.Serve(c.repo)
	c.ok(err)
	t.Cleanup(func() {
		if code, stderr := c.Stop(); code != 0 && code != 130 || strings.Contains(stderr, c.Token) {
			t.Errorf("the server exited with %d, and logged:\n%s", code, stderr)
		}
	})
	return c
}

func (c *apiClient) ok(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *apiClient) equal(what string, got, want any) {
	c.t.Helper()
	if got != want {
		c.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (c *apiClient) git(args ...string) string {
	c.t.Helper()
	out, err := c.world.Git(c.repo, args...)
	c.ok(err)
	return out
}

// release ends an agent's `await NAME`.
func (c *apiClient) release(name string) {
	c.ok(os.WriteFile(filepath.Join(c.dir, "log", name), nil, 0o644))
}

func (c *apiClient) logged(name string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, "log", name))
	c.ok(err)
	return string(text)
}

// request takes a route such as "GET /api/runs", and headers such as "Accept: text/plain".
func (c *apiClient) request(route, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.Origin+path, strings.NewReader(body))
	c.ok(err)
	for _, header := range append([]string{"Authorization: Bearer " + c.Token, "Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	return request
}

// apiReply has a body that is closed when the test ends.
type apiReply struct{ *http.Response }

// send checks the status, and the request too if that is to succeed. A stream's body is left unread.
func (c *apiClient) send(status int, route, body string, headers ...string) apiReply {
	c.t.Helper()
	described := c.request(route, body, headers...)
	found, parameters, err := c.router.FindRoute(described)
	c.ok(err)
	input := &openapi3filter.RequestValidationInput{
		Request: described, PathParams: parameters, Route: found, Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if status < 300 {
		c.ok(openapi3filter.ValidateRequest(c.t.Context(), input))
		c.succeeded[found.Method+" "+found.Path] = true
		c.equal(route+" describes the status", found.Operation.Responses.Status(status) != nil, true)
	}
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(c.request(route, body, headers...))
	c.ok(err)
	c.t.Cleanup(func() { response.Body.Close() })
	var content []byte
	if kind := response.Header.Get("Content-Type"); kind == "text/event-stream" {
		c.equal(route+" describes a stream", found.Operation.Responses.Status(200).Value.Content.Get(kind) != nil, true)
	} else {
		content, err = io.ReadAll(response.Body)
		c.ok(err)
		response.Body = io.NopCloser(bytes.NewReader(content))
		reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: response.StatusCode, Header: response.Header}
		c.ok(openapi3filter.ValidateResponse(c.t.Context(), reply.SetBodyBytes(content)))
	}
	c.equal(route+" "+string(content), response.StatusCode, status)
	return apiReply{response}
}

func askAPI[T any](c *apiClient, status int, route, body string, headers ...string) (value T) {
	c.t.Helper()
	c.ok(json.NewDecoder(c.send(status, route, body, headers...).Body).Decode(&value))
	return value
}

func (c *apiClient) refused(status int, route, body, advice string, headers ...string) {
	c.t.Helper()
	if got := askAPI[struct{ Error string }](c, status, route, body, headers...).Error; !strings.Contains(got, advice) {
		c.t.Errorf("%s: the error %q lacks %q", route, got, advice)
	}
}

// described decodes a message's data, which must fit the schema.
func described[T any](c *apiClient, schema *openapi3.Schema, data string) (value T) {
	c.t.Helper()
	var loose any
	c.ok(json.Unmarshal([]byte(data), &loose))
	c.ok(schema.VisitJSON(loose))
	c.ok(json.Unmarshal([]byte(data), &value))
	return value
}

type apiPlan struct {
	Name, Branch, Text, Revision string
	Approved                     bool
	Groups                       []event.Group
}

type apiRun struct {
	event.Run
	CallList    []event.Call
	Cancellable bool
	Summary     struct{ Next string }
	Waiting     struct {
		For       string
		Plan      apiPlan
		Questions []string
	}
}

// streamed is a message of a run's stream: an event or, if it has a name, the run.
type streamed struct {
	rig.Message
	event event.Event
	run   apiRun
}

func (c *apiClient) stream(route, body string, headers ...string) iter.Seq[streamed] {
	c.t.Helper()
	messages := rig.Messages(c.send(200, route, body, append(headers, "Accept: text/event-stream")...).Body)
	return func(yield func(streamed) bool) {
		for message := range messages {
			got := streamed{Message: message}
			if message.Name == "" {
				got.event = described[event.Event](c, c.doc.Components.Schemas["Event"].Value, message.Data)
			} else {
				got.run = described[apiRun](c, c.doc.Components.Schemas["Run"].Value, message.Data)
			}
			if !yield(got) {
				return
			}
		}
	}
}

// until reads up to the first message with this name or kind of event.
func (c *apiClient) until(stream iter.Seq[streamed], kind event.Kind) []streamed {
	c.t.Helper()
	var read []streamed
	for message := range stream {
		if read = append(read, message); message.Name == string(kind) || message.event.Kind == kind {
			return read
		}
	}
	c.t.Fatalf("the stream ended with no %s: %v", kind, read)
	return nil
}

func (c *apiClient) awaitMessage(stream iter.Seq[streamed], kind event.Kind) streamed {
	c.t.Helper()
	read := c.until(stream, kind)
	return read[len(read)-1]
}

// routes lists those of the OpenAPI file.
func (c *apiClient) routes() (routes []string) {
	for path, item := range c.doc.Paths.Map() {
		for method := range item.Operations() {
			routes = append(routes, method+" "+path)
		}
	}
	slices.Sort(routes)
	return routes
}
