package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// start is the body of POST /api/runs.
type start struct {
	Prompt       string `json:"prompt"`
	Plan         string `json:"plan"`
	Agent        string `json:"agent"`
	Model        string `json:"model"`
	Branch       string `json:"branch"`
	Box          string `json:"box"`
	Yes          bool   `json:"yes"`
	NoReview     bool   `json:"noReview"`
	NoFix        bool   `json:"noFix"`
	AllowFailing bool   `json:"allowFailing"`
	Detach       bool   `json:"detach"`
}

func (b start) check() error {
	switch {
	case (strings.TrimSpace(b.Prompt) == "") == (b.Plan == ""):
		return gitx.Usagef(`give either "prompt" or "plan", as in {"prompt": "add rate limiting"}`)
	case b.Model != "" && (b.Agent == "" || strings.Contains(b.Agent, ":")):
		return gitx.Usagef(`"model" needs an "agent" that names no model itself, as in {"agent": "claude", "model": "opus"}`)
	}
	return nil
}

// settings are those that the body changes.
func (b start) settings() (flags []config.Flag) {
	if b.Agent != "" {
		flags = append(flags, config.Flag{Name: "cli", Key: "dex.cli", Value: strings.TrimSuffix(b.Agent+":"+b.Model, ":")})
	}
	if b.Box != "" {
		flags = append(flags, config.Flag{Name: "box", Key: "dex.box", Value: b.Box})
	}
	if b.NoFix {
		flags = append(flags, config.Flag{Name: "no-fix", Key: "dex.maxFixes", Value: "0"})
	}
	return flags
}

// typed returns the flags that ask for the same on the command line.
func (b start) typed() []config.Flag {
	flags := slices.DeleteFunc(b.settings(), func(flag config.Flag) bool { return flag.Name == "no-fix" })
	add := func(name string, given bool) {
		if given {
			flags = append(flags, config.Flag{Name: name, Value: "true"})
		}
	}
	add("allow-failing", b.AllowFailing)
	add("no-fix", b.NoFix)
	add("no-review", b.NoReview)
	return flags
}

func (b start) spec(person ralph.Person) job.Spec {
	if b.Yes {
		person = nil
	}
	return job.Spec{
		Request: ralph.PlanRequest{Request: strings.TrimSpace(b.Prompt)}, Plan: b.Plan, Branch: b.Branch, Aside: true,
		NoReview: b.NoReview, NoFix: b.NoFix, Person: person,
		Lenient: func(context.Context, *ralph.Rejection) bool { return b.AllowFailing },
	}
}

func (s *Server) startRun(w http.ResponseWriter, r *http.Request) error {
	body, err := decode[start](r)
	if err != nil {
		return err
	}
	if err := body.check(); err != nil {
		return err
	}
	run, err := s.launch(context.WithoutCancel(r.Context()), body)
	if err != nil {
		return err
	}
	streams := strings.Contains(r.Header.Get("Accept"), eventStream)
	until := runState.settled
	if streams || body.Detach {
		until = runState.started
	}
	state, err := run.await(r.Context(), until)
	if err != nil {
		return err
	} else if state.fault != nil {
		return state.fault
	}
	if w.Header().Set("Location", "/api/runs/"+run.id); streams {
		return s.follow(w, r, run.id, 0)
	}
	view, err := s.view(run.id)
	if err != nil {
		return err
	} else if view.Result == "" {
		return reply(w, http.StatusAccepted, view)
	}
	return reply(w, http.StatusOK, view)
}

// launch runs the job in the background, on an engine of its own.
func (s *Server) launch(ctx context.Context, body start) (*ownRun, error) {
	ctx, cancel := context.WithCancel(ctx)
	run := &ownRun{cancel: cancel, changed: make(chan struct{})}
	e, err := ralph.Open(ctx, ralph.Options{Dir: ".", Command: "run", Flags: body.settings(), ForgetFlags: true, Sink: func(happened event.Event) {
		if happened.Kind == event.RunStarted {
			run.update(func(state *runState) { state.run, state.begun = *happened.Run, true })
		}
	}})
	if err != nil {
		cancel()
		return nil, err
	}
	run.id = e.RunID()
	run.state.run = event.Run{ID: run.id, Command: "run", Started: time.Now(), Commits: []event.Commit{}}
	if body.Agent != "" {
		err = e.NeedAgent(agent.Task, e.Settings.CLI)
	}
	if err == nil {
		err = s.own.add(run)
	}
	if err != nil {
		e.Close()
		cancel()
		return nil, err
	}
	go func() {
		defer cancel()
		summary, fault := job.Run(ctx, e, body.spec(run))
		summary.Next = s.repeatFlags(summary.Next, body.typed())
		if fault != nil {
			summary.Problems = append(summary.Problems, ralph.ProblemOf("", fault))
		}
		// Whoever hears that the run has ended may start another on its branch at once.
		e.Close()
		if state := run.now(); state.begun {
			s.reader.Emit.Notef("Run %s of %s: %s", ralph.ShortRunID(run.id), state.run.Plan, summary.Result)
		}
		run.update(func(state *runState) { state.summary, state.fault = &summary, fault })
	}()
	return run, nil
}
