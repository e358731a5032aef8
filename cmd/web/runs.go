package web

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
)

type runView struct {
	event.Run
	CallList    []event.Call `json:"callList,omitempty"`
	Cancellable bool         `json:"cancellable"`
	Waiting     *waiting     `json:"waiting,omitempty"`
	Summary     *job.Summary `json:"summary,omitempty"`
}

// with adds what only this server knows. Its run counts as live until it has let go of its branch.
func (v runView) with(state runState) runView {
	if state.ended() {
		v.Run = state.summary.Run
	} else {
		v.Result = ""
	}
	v.Cancellable, v.Waiting, v.Summary = !state.ended(), state.waiting, state.summary
	return v
}

func (s *Server) view(id string) (view runView, err error) {
	own := s.own.find(id)
	if own != nil {
		view.Run = own.now().run
	}
	if ledger.IsStamp(id) {
		records, err := s.reader.Runs(1, func(other string) bool { return other == id })
		if err != nil {
			return view, err
		} else if len(records) == 1 {
			view = runView{Run: records[0].Run, CallList: records[0].CallList}
		}
	}
	if own != nil {
		return view.with(own.now()), nil
	} else if view.ID == "" {
		return view, refuse(http.StatusNotFound, "there is no run %q; GET /api/runs lists them with their ids", id)
	}
	return view, nil
}

func (s *Server) latest(limit int) ([]runView, error) {
	records, err := s.reader.Runs(limit, func(string) bool { return true })
	views := []runView{}
	for _, record := range records {
		views = append(views, runView{Run: record.Run})
	}
	for _, own := range s.own.all() {
		state := own.now()
		at := slices.IndexFunc(views, func(v runView) bool { return v.ID == own.id })
		if at < 0 && !state.ended() && state.started() {
			at, views = len(views), append(views, runView{Run: state.run})
		}
		if at >= 0 {
			views[at] = views[at].with(state)
			views[at].Summary = nil
		}
	}
	slices.SortFunc(views, func(a, b runView) int { return strings.Compare(b.ID, a.ID) })
	return views[:min(limit, len(views))], err
}

// runList is the latest runs as JSON, read once for all who follow them.
type runList struct {
	mu      sync.Mutex
	encoded []byte
	expires time.Time
}

func (s *Server) encodedRuns() ([]byte, error) {
	l := &s.list
	l.mu.Lock()
	defer l.mu.Unlock()
	began := time.Now()
	if began.Before(l.expires) {
		return l.encoded, nil
	}
	views, err := s.latest(defaultLimit)
	if err != nil {
		return nil, err
	}
	// A live run is read from its whole log, so a long one is read less often.
	l.expires = began.Add(max(100*time.Millisecond, 20*time.Since(began)))
	l.encoded, err = encode(views)
	return l.encoded, err
}

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) error {
	limit, err := limitOf(r)
	if err != nil {
		return err
	}
	views, err := s.latest(limit)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, views)
}

func (s *Server) replyWithRun(w http.ResponseWriter, id string) error {
	view, err := s.view(id)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, view)
}

// standing says whether a run is live, whoever started it, and what it waits for.
func (s *Server) standing(id string) (live bool, question *waiting) {
	if own := s.own.find(id); own != nil {
		state := own.now()
		return !state.ended(), state.waiting
	}
	return ledger.IsStamp(id) && s.reader.IsLive(id), nil
}

func (s *Server) showRun(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	for wait, _ := strconv.ParseBool(r.URL.Query().Get("wait")); wait; wait = s.pause(r) {
		if live, question := s.standing(id); !live || question != nil {
			break
		}
	}
	return s.replyWithRun(w, id)
}

// ownedRun refuses a run that another process started.
func (s *Server) ownedRun(id string) (*ownRun, error) {
	if own := s.own.find(id); own != nil {
		return own, nil
	}
	view, err := s.view(id)
	if err != nil {
		return nil, err
	} else if view.Result != "" {
		return nil, refuse(http.StatusConflict, "the run has ended as %s; start another with POST /api/runs", view.Result)
	}
	return nil, refuse(http.StatusConflict, "another process started this run; answer it, or stop it with Ctrl-C, in its terminal")
}

func (s *Server) cancelRun(w http.ResponseWriter, r *http.Request) error {
	run, err := s.ownedRun(r.PathValue("id"))
	if err != nil {
		return err
	}
	run.cancel()
	if _, err := run.await(r.Context(), runState.ended); err != nil {
		return err
	}
	return s.replyWithRun(w, run.id)
}

func (s *Server) answerRun(w http.ResponseWriter, r *http.Request) error {
	body, err := decode[struct {
		Answers []string `json:"answers"`
	}](r)
	if err != nil {
		return err
	}
	run, err := s.ownedRun(r.PathValue("id"))
	if err != nil {
		return err
	}
	question := run.now().waiting
	if question == nil || question.Questions == nil {
		return refuse(http.StatusConflict, "the run has no open questions; GET /api/runs/%s says where it stands", run.id)
	}
	if len(body.Answers) != len(question.Questions) {
		return gitx.Usagef(`"answers" has %d entries and needs %d, one for each question; an empty one lets the planner decide`, len(body.Answers), len(question.Questions))
	}
	if err := run.respond(question, response{answers: body.Answers}); err != nil {
		return err
	}
	return s.replyWithRun(w, run.id)
}
