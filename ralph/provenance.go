package ralph

import (
	"context"
	"errors"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
	"git-dex/ralph/workspace"
)

// Provenance is what a commit's trailers and the records say about it.
type Provenance struct {
	// Groups has several entries for a squashed commit.
	Groups []Credit `json:"groups"`
	Agents []string `json:"agents"`
	// Fixes are the ids of the findings that the commit answers.
	Fixes []string `json:"fixes"`
	// Checks ran on this very tree. EarlierChecks ran only on the tree that a group had when it landed.
	Checks        []event.Check `json:"checks"`
	EarlierChecks []event.Check `json:"earlierChecks"`
	// Usage sums every attempt at the groups.
	Usage event.Usage `json:"usage"`
}

// Credit names a group. Its title is known only if the ledger has it.
type Credit struct {
	Plan  string `json:"plan"`
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Historian looks up many commits, and starts no process for any.
type Historian struct {
	engine *Engine
	view   *ledger.View
	passes *check.Runner
	plans  map[string]*Stored
}

// NewHistorian reads the records as they are now.
func (e *Engine) NewHistorian(ctx context.Context) (*Historian, error) {
	e.flushOutcomes()
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	included, err := workspace.Included(ctx, e.Repo)
	pool := &workspace.Pool{Repo: e.Repo, Detector: e.Detector, Included: included}
	return &Historian{e, view, check.NewRunner(pool, e.passedDir(), 1), map[string]*Stored{}}, err
}

// Plan returns nil for a plan that the ledger lacks.
func (h *Historian) Plan(name string) (*Stored, error) {
	if stored, known := h.plans[name]; known {
		return stored, nil
	}
	stored, err := h.engine.LoadPlan(name)
	if err != nil && !errors.Is(err, ErrNoPlan) {
		return nil, err
	}
	h.plans[name] = stored
	return stored, nil
}

// Trace looks up one commit. It also looks for passes of the given checks.
func (h *Historian) Trace(commit gitx.Commit, checks ...string) (Provenance, error) {
	values := func(trailer string) []string { return distinct(Trailers(commit.Message, trailer)) }
	p := Provenance{
		Groups: []Credit{}, Checks: []event.Check{}, EarlierChecks: []event.Check{}, Fixes: []string{},
		Agents: append([]string{}, values(AgentTrailer)...),
	}
	p.Fixes = append(p.Fixes, distinct(strings.Fields(strings.Join(values(FixTrailer), " ")))...)
	plans := values(PlanTrailer)
	var ran []event.Check
	for _, name := range plans {
		stored, err := h.Plan(name)
		if err != nil {
			return p, err
		} else if stored == nil {
			continue
		}
		checks = distinct(checks, stored.Checks)
		for _, key := range values(KeyTrailer) {
			results, err := h.credit(&p, name, key)
			if err != nil {
				return p, err
			}
			ran = append(ran, results...)
		}
	}
	for _, id := range values(TaskTrailer) {
		if len(plans) > 0 && !slices.ContainsFunc(p.Groups, func(c Credit) bool { return c.ID == id }) {
			p.Groups = append(p.Groups, Credit{Plan: strings.Join(plans, ", "), ID: id})
		}
	}
	return p, h.sortChecks(&p, commit, checks, ran)
}

// credit adds a group and its cost, and returns the checks that it landed with, newest first.
func (h *Historian) credit(p *Provenance, planName, key string) (ran []event.Check, err error) {
	if strings.ContainsAny(key, "/.") { // Anyone can write a trailer.
		return nil, nil
	}
	outcomes, err := Outcomes(h.view, planName, key)
	for i, outcome := range slices.Backward(outcomes) {
		if p.Usage = p.Usage.Plus(outcome.Usage); i == len(outcomes)-1 {
			p.Groups = append(p.Groups, Credit{planName, outcome.ID, outcome.Title})
		}
		for _, result := range outcome.Results {
			if outcome.State == event.Done {
				ran = append(ran, result.Check)
			}
		}
	}
	return ran, err
}

// sortChecks credits a commit only with what ran on its tree, by the ledger or by this machine's memory of passes.
func (h *Historian) sortChecks(p *Provenance, commit gitx.Commit, named []string, ran []event.Check) error {
	commands, err := h.engine.SharedChecks(commit.ID, named)
	for _, result := range ran {
		commands = append(commands, result.Command)
	}
	for _, command := range distinct(commands) {
		if h.passes.HasPassed(commit, command) {
			p.Checks = append(p.Checks, event.Check{Command: command, Tree: commit.Tree, Passed: true})
		} else if i := slices.IndexFunc(ran, func(c event.Check) bool { return c.Command == command && c.Tree == commit.Tree }); i >= 0 {
			p.Checks = append(p.Checks, ran[i])
		} else if i := slices.IndexFunc(ran, func(c event.Check) bool { return c.Command == command }); i >= 0 {
			p.EarlierChecks = append(p.EarlierChecks, ran[i])
		}
	}
	return err
}
