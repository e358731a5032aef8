package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
)

type planView struct {
	ralph.PlanStatus
	Revision string `json:"revision"`
}

func revisionOf(text string) string { return ledger.Digest(strings.TrimSpace(text))[:16] }

func viewPlan(status ralph.PlanStatus) planView { return planView{status, revisionOf(status.Text)} }

// loadPlan reads only the ledger: a name in a URL never means a file.
func loadPlan(e *ralph.Engine, name string) (*ralph.Stored, error) {
	stored, err := e.LoadPlan(name)
	if errors.Is(err, ralph.ErrNoPlan) {
		return nil, refuse(http.StatusNotFound, "there is no plan %q; GET /api/plans lists them", name)
	}
	return stored, err
}

func planOn(ctx context.Context, e *ralph.Engine, stored *ralph.Stored, branch string) (planView, error) {
	if _, err := e.Repo.Resolve(gitx.BranchRef(stored.OwnBranch())); branch == "" && err == nil {
		branch = stored.OwnBranch()
	}
	status, err := e.Status(ctx, stored, branch)
	return viewPlan(status), err
}

func showPlan(r *http.Request, e *ralph.Engine) (planView, error) {
	stored, err := loadPlan(e, r.PathValue("name"))
	if err != nil {
		return planView{}, err
	}
	return planOn(r.Context(), e, stored, r.URL.Query().Get("branch"))
}

func listPlans(r *http.Request, e *ralph.Engine) ([]planView, error) {
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	names, err := e.RecentPlans(limit)
	views := []planView{}
	for _, name := range names {
		stored, err := e.LoadPlan(name)
		if errors.Is(err, ralph.ErrNoPlan) {
			continue // It was rejected.
		} else if err != nil {
			return nil, err
		}
		view, err := planOn(r.Context(), e, stored, "")
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return views, err
}

// ruling is the body of a verdict.
type ruling struct {
	Revision string `json:"revision"`
	Feedback string `json:"feedback"`
}

func (b ruling) covers(text string) error {
	if b.Revision != "" && b.Revision != revisionOf(text) {
		return refuse(http.StatusConflict, "the draft has changed since it was read; read it again before you decide")
	}
	return nil
}

type decided struct {
	Plan    string        `json:"plan"`
	Verdict ralph.Verdict `json:"verdict"`
	Run     string        `json:"run,omitempty"`
}

// decide gives the verdict to the runs that wait for it or, if there is none, to the stored draft.
func (s *Server) decide(verdict ralph.Verdict) handler {
	return withEngine(func(r *http.Request, e *ralph.Engine) (decided, error) {
		result := decided{Plan: r.PathValue("name"), Verdict: verdict}
		body, err := decode[ruling](r)
		if err != nil {
			return result, err
		}
		if (verdict == ralph.Revise) == (strings.TrimSpace(body.Feedback) == "") {
			return result, gitx.Usagef(`"feedback" goes with revise and nothing else; POST {"feedback": "what to change"} to /api/plans/NAME/revise`)
		}
		decision := ralph.Decision{Verdict: verdict, Feedback: body.Feedback}
		for _, run := range s.own.all() {
			if question := run.now().waiting; question != nil && question.Plan != nil && question.Plan.Name == result.Plan {
				if err := body.covers(question.Plan.Text); err != nil {
					return result, err
				}
				if err := run.rule(r.Context(), question, decision); err != nil {
					return result, err
				}
				result.Run = run.id
			}
		}
		if result.Run != "" {
			return result, nil
		}
		return result, decideDraft(r.Context(), e, result.Plan, body, decision)
	})
}

// rule returns once an approval or a rejection is on record. A revision takes an agent's time, and is not awaited.
func (r *ownRun) rule(ctx context.Context, question *waiting, decision ralph.Decision) error {
	if err := r.respond(question, response{decision: decision}); err != nil || decision.Verdict == ralph.Revise {
		return err
	}
	state, err := r.await(ctx, func(s runState) bool { return s.settled() || s.run.Branch != "" })
	return errors.Join(err, state.fault)
}

func decideDraft(ctx context.Context, e *ralph.Engine, name string, body ruling, decision ralph.Decision) error {
	stored, err := loadPlan(e, name)
	if err != nil {
		return err
	}
	if err := body.covers(stored.Text); err != nil {
		return err
	}
	switch {
	case stored.Approved && decision.Verdict != ralph.Accept:
		return refuse(http.StatusConflict, "the plan %s is approved already; change it with `git dex plan --amend --name %[1]s \"what to change\"`", name)
	case decision.Verdict == ralph.Revise:
		return refuse(http.StatusConflict, `no run of this server waits for this draft; POST {"plan": %q} to /api/runs, and then send the feedback`, name)
	}
	return e.DecideDraft(ctx, stored, decision.Verdict == ralph.Accept)
}
