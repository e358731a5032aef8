//go:build unix

// Package upstash stands in for Upstash Box. It serves the part of the documented
// API that makes, lists and deletes boxes and runs exec sessions, and runs the commands on this machine.
package upstash

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Key is the one API key that a Server accepts. It holds the word for which
// the boxes' suite searches command lines, files and the agent's environment.
const Key = "box_local_s3cr3t"

const (
	maxTTL = 3 * 24 * 60 * 60
	home   = "/workspace/home"
)

// Options configure a Server.
type Options struct {
	// Dir gets a directory for each box, which is its root.
	Dir string
	// Furnish, if set, fills a new box's root.
	Furnish func(root string) error
	// Shared are the directories of this machine that a box can read, and Path is its PATH.
	Shared []string
	Path   string
	// Limit is how many boxes may exist at once; zero is no limit.
	Limit int
	// Starting lists the statuses that a new box reports, one a request, before it is idle.
	Starting []string
}

// Order is the body of a request for a box.
type Order struct {
	Ephemeral bool     `json:"ephemeral"`
	TTL       int      `json:"ttl"`
	Labels    []string `json:"labels"`
	Runtime   string   `json:"runtime,omitempty"`
	Size      string   `json:"size,omitempty"`
	Snapshot  string   `json:"snapshot_id,omitempty"`
}

// Box is a box as the API describes it.
type Box struct {
	Order
	ID      string `json:"id"`
	Status  string `json:"status"`
	Created int64  `json:"created_at"`
	Expires int64  `json:"expires_at,omitempty"`
}

type machine struct {
	Box
	root     string
	starting []string
	alive    context.Context
	kill     context.CancelFunc
	sessions sync.WaitGroup
	erase    func() error
}

// Server listens on a loopback port until it is closed.
type Server struct {
	URL string

	options Options
	http    *httptest.Server

	mu       sync.Mutex
	machines []*machine
	faults   map[Route][]Fault
	requests map[Route]int
}

// Start returns a Server that is listening.
func Start(options Options) *Server {
	s := &Server{options: options, faults: map[Route][]Fault{}, requests: map[Route]int{}}
	mux := http.NewServeMux()
	for route, handler := range map[Route]http.HandlerFunc{Create: s.create, Restore: s.create, List: s.list, Get: s.get, Delete: s.delete, Exec: s.exec} {
		mux.Handle(string(route), s.guard(route, handler))
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Env returns the variables that point a client at the server.
func (s *Server) Env() []string {
	return []string{"UPSTASH_BOX_BASE_URL=" + s.URL, "UPSTASH_BOX_API_KEY=" + Key}
}

// Close deletes every box.
func (s *Server) Close() (err error) {
	s.http.Close()
	for _, m := range s.machines {
		err = errors.Join(err, m.erase())
	}
	return err
}

// Boxes returns those that exist, oldest first.
func (s *Server) Boxes() []Box {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.existing()
}

func (s *Server) existing() []Box {
	boxes := []Box{}
	for _, m := range s.machines {
		if m.alive.Err() == nil {
			boxes = append(boxes, m.Box)
		}
	}
	return boxes
}

// Kill destroys a box without a word to its clients, and returns when its processes and files are gone.
func (s *Server) Kill(id string) error {
	s.mu.Lock()
	m := s.find(id)
	s.mu.Unlock()
	if m == nil {
		return os.ErrNotExist
	}
	return m.erase()
}

func (s *Server) find(id string) *machine {
	if at := slices.IndexFunc(s.machines, func(m *machine) bool { return m.ID == id && m.alive.Err() == nil }); at >= 0 {
		return s.machines[at]
	}
	return nil
}

func (o Order) fault() string {
	switch {
	case len(o.Labels) > 5 || slices.ContainsFunc(o.Labels, func(label string) bool { return len(label) > 20 }):
		return "a box takes 5 labels of 20 characters"
	case o.TTL < 0 || o.TTL > maxTTL:
		return "ttl is out of range"
	case !slices.Contains([]string{"", "small", "medium", "large"}, o.Size):
		return "unknown size " + o.Size
	}
	return ""
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	var order Order
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	} else if fault := order.fault(); fault != "" {
		refuse(w, http.StatusBadRequest, fault)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.Limit > 0 && len(s.existing()) >= s.options.Limit {
		refuse(w, http.StatusForbidden, fmt.Sprintf("the plan allows %d boxes at once", s.options.Limit))
		return
	}
	m := &machine{Box: Box{Order: order, ID: fmt.Sprint("box-", len(s.machines)+1), Created: time.Now().Unix()}, starting: s.options.Starting}
	m.root = s.Root(m.ID)
	err := errors.Join(os.MkdirAll(filepath.Join(m.root, home), 0o755), os.MkdirAll(filepath.Join(m.root, "tmp"), 0o755))
	if s.options.Furnish != nil {
		err = errors.Join(err, s.options.Furnish(m.root))
	}
	if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	m.alive, m.kill = context.WithCancel(context.Background())
	m.erase = sync.OnceValue(func() error {
		// Under the lock, so that no session joins after the wait has begun.
		s.mu.Lock()
		m.kill()
		s.mu.Unlock()
		m.sessions.Wait()
		return os.RemoveAll(m.root)
	})
	if order.Ephemeral && order.TTL > 0 {
		m.Expires = m.Created + int64(order.TTL)
		time.AfterFunc(time.Duration(order.TTL)*time.Second, func() { _ = m.erase() }) // Close reports its error.
	}
	s.machines = append(s.machines, m)
	m.report(w)
}

// Root is where a box's files are on this machine.
func (s *Server) Root(id string) string { return filepath.Join(s.options.Dir, id) }

func (m *machine) report(w http.ResponseWriter) {
	m.Status = "idle"
	if len(m.starting) > 0 {
		m.Status, m.starting = m.starting[0], m.starting[1:]
	}
	_ = json.NewEncoder(w).Encode(m.Box)
}

func (s *Server) get(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.find(r.PathValue("id")); m != nil {
		m.report(w)
	} else {
		refuse(w, http.StatusNotFound, "no such box")
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	label := r.FormValue("label")
	_ = json.NewEncoder(w).Encode(slices.DeleteFunc(s.Boxes(), func(b Box) bool { return label != "" && !slices.Contains(b.Labels, label) }))
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request) {
	if err := s.Kill(r.PathValue("id")); errors.Is(err, os.ErrNotExist) {
		refuse(w, http.StatusNotFound, "no such box")
	} else if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": message})
}
