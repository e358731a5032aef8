//go:build unix

package upstash

import (
	"net/http"
	"net/http/httptest"
)

// Route is a kind of request.
type Route string

// The requests that are served.
const (
	Create  Route = "POST /v2/box"
	Restore Route = "POST /v2/box/from-snapshot"
	List    Route = "GET /v2/box"
	Get     Route = "GET /v2/box/{id}"
	Delete  Route = "DELETE /v2/box/{id}"
	Exec    Route = "GET /v2/box/{id}/exec-session"
)

// Fault handles one request in place of serve, which it may call.
type Fault func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

// Inject makes the route's next requests meet the faults, one each.
func (s *Server) Inject(route Route, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[route] = append(s.faults[route], faults...)
}

// Requests counts what the route has received.
func (s *Server) Requests(route Route) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[route]
}

// Refuse answers with an error, and invites a retry at once.
func Refuse(status int, message string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Retry-After", "0")
		refuse(w, status, message)
	}
}

// HangUp closes the connection without a reply.
func HangUp(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) }

// Afterwards carries the request out, and lets the fault reply.
func Afterwards(fault Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		serve(httptest.NewRecorder(), r)
		fault(w, r, serve)
	}
}

func (s *Server) guard(route Route, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var fault Fault
		s.mu.Lock()
		s.requests[route]++
		if waiting := s.faults[route]; len(waiting) > 0 {
			fault, s.faults[route] = waiting[0], waiting[1:]
		}
		s.mu.Unlock()
		switch key := r.Header.Get("X-Box-Api-Key"); {
		case key != Key:
			// It repeats the key, as a careless service might.
			refuse(w, http.StatusUnauthorized, "invalid API key "+key)
		case fault != nil:
			fault(w, r, serve)
		default:
			serve(w, r)
		}
	}
}
