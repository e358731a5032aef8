// Package web is the HTTP API and the dashboard: a front over cmd/job, described in openapi.yaml.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

//go:embed openapi.yaml page
var files embed.FS

// Server serves the repository that holds the working directory.
type Server struct {
	// reader only lists runs and finds their logs. All else opens an engine, and so sees the settings of the moment.
	reader   *ralph.Engine
	listener net.Listener
	token    string
	// home is the secret path under which a browser is known by its cookie.
	home string
	own  ownRuns
	list runList
	// closing is closed once the runs have stopped, and ends the streams.
	closing     chan struct{}
	repeatFlags FlagRepeater
}

// FlagRepeater adds to a suggested command those of a run's flags that it takes.
type FlagRepeater func(suggested string, flags []config.Flag) string

// Listen takes a loopback port; any free one if port is 0. The reader's sink is told of runs that start and end.
func Listen(reader *ralph.Engine, port uint16, repeatFlags FlagRepeater) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, gitx.Usagef("cannot listen (%w); name another --port, or leave it out", err)
	}
	return &Server{reader: reader, repeatFlags: repeatFlags, listener: listener, token: rand.Text(), home: "/~" + rand.Text()[:16], closing: make(chan struct{})}, nil
}

// URL holds the token.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/?token=" + s.token }

// Serve answers until the context ends, and then stops its runs. The result says whether any was cut short.
func (s *Server) Serve(ctx context.Context) (event.Result, error) {
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	result := s.own.stop()
	close(s.closing)
	// Clients get a moment to hear how their runs ended.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	return result, err
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	methods := map[string][]string{}
	for route, handle := range map[string]handler{
		"GET /api/openapi.yaml":                 serveDescription,
		"GET /api/repository":                   withEngine(repository),
		"GET /api/events":                       s.streamRuns,
		"GET /api/runs":                         s.listRuns,
		"POST /api/runs":                        s.startRun,
		"GET /api/runs/{id}":                    s.showRun,
		"GET /api/runs/{id}/events":             s.streamRun,
		"GET /api/runs/{id}/screenshots/{name}": s.serveScreenshot,
		"POST /api/runs/{id}/cancel":            s.cancelRun,
		"POST /api/runs/{id}/answers":           s.answerRun,
		"GET /api/plans":                        withEngine(listPlans),
		"GET /api/plans/{name}":                 withEngine(showPlan),
		"POST /api/plans/{name}/approve":        s.decide(ralph.Accept),
		"POST /api/plans/{name}/reject":         s.decide(ralph.Reject),
		"POST /api/plans/{name}/revise":         s.decide(ralph.Revise),
		"GET /api/findings":                     withEngine(listFindings),
		"POST /api/findings/{id}/dismiss":       withEngine(dismissFinding),
		"GET /api/commits":                      withEngine(listCommits),
	} {
		mux.Handle(route, handle)
		method, path, _ := strings.Cut(route, " ")
		methods[path] = append(methods[path], method)
	}
	// The mux's own refusals are not JSON.
	for path, allowed := range methods {
		mux.Handle(path, wrongMethod(strings.Join(allowed, ", ")))
	}
	mux.Handle("/", handler(servePage))
	return mux
}

func wrongMethod(allowed string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Allow", allowed)
		return refuse(http.StatusMethodNotAllowed, "this route does not take %s; use %s", r.Method, allowed)
	}
}

func serveDescription(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	http.ServeFileFS(w, r, files, "openapi.yaml")
	return nil
}

func servePage(w http.ResponseWriter, r *http.Request) error {
	name := "page" + r.URL.Path
	if r.URL.Path == "/" {
		name += "index.html"
	}
	if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
		return refuse(http.StatusNotFound, "there is no such route; GET /api/openapi.yaml lists them")
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return wrongMethod(http.MethodGet)(w, r)
	}
	http.ServeFileFS(w, r, files, name)
	return nil
}
