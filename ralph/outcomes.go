package ralph

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"git-dex/gitx/ledger"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
)

// Outcome is how one attempt at a group ended, as the ledger keeps it.
type Outcome struct {
	event.Group
	Run string `json:"run"`
	// Attempts counts the fresh agents that the group got in this run.
	Attempts int `json:"attempts,omitempty"`
	// Repairs counts the repair calls that the group needed.
	Repairs int            `json:"repairs"`
	Usage   event.Usage    `json:"usage"`
	Results []check.Result `json:"results"`
}

func outcomesDir(planName string) string { return planDir(planName) + "/groups" }

// Outcomes lists the attempts at a group, oldest first.
func Outcomes(view *ledger.View, planName, key string) ([]Outcome, error) {
	return ledger.DecodeAll[Outcome](view, outcomesDir(planName)+"/"+key, ".json")
}

func (e *Engine) everLanded(view *ledger.View, planName, key string) bool {
	outcomes, _ := Outcomes(view, planName, key)
	return slices.ContainsFunc(outcomes, func(outcome Outcome) bool { return outcome.State == event.Done })
}

// outcomeDelay outlasts the landing of groups that end together, and the start of those that follow.
const outcomeDelay = 300 * time.Millisecond

// unwritten holds outcomes back for a moment, so that they take no processor from a run's next steps, and are written at one go.
type unwritten struct {
	mu      sync.Mutex
	entries []ledger.Entry
	landed  []Shelf
	writing sync.Mutex
}

// writeDown sees that an outcome gets on the ledger before the run ends.
func (r *run) writeDown(job *Job, group plan.Group, status event.Group) {
	if status.State == event.Open && status.Reason == "" {
		return
	}
	e, u := r.engine, &r.engine.unwritten
	outcome := Outcome{Group: status, Run: e.RunID(), Attempts: job.Attempts, Repairs: job.Repairs, Usage: job.Usage, Results: job.Results}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.entries = append(u.entries, ledger.Entry{
		Message: fmt.Sprintf("Task %s of %s: %s", group.ID, r.plan.Name, status.State),
		Records: []ledger.Record{ledger.JSON(outcomesDir(r.plan.Name)+"/"+group.Key+"/"+ledger.Stamp()+".json", outcome)},
	})
	if status.State != event.Done {
		time.AfterFunc(0, e.flushOutcomes) // Only the ledger says why the group stopped.
		return
	}
	if u.landed = append(u.landed, job.Shelf); len(u.landed) == 1 {
		time.AfterFunc(outcomeDelay, e.flushOutcomes)
	}
}

// catchUp writes down a group that landed just before its run was killed, and reports whether this is one.
func (r *run) catchUp(group plan.Group, status event.Group) bool {
	e, shelf := r.engine, groupShelf(r.plan.Name, group)
	if _, shelved, _ := e.Shelved(shelf); !shelved || status.Commit == "" || r.lander == nil {
		return false
	}
	if view, err := e.Ledger.View(); err != nil || e.everLanded(view, r.plan.Name, group.Key) {
		return false
	}
	status.Agent = "" // Its repairs are unknown, so it counts for no agent's score.
	r.writeDown(&Job{Shelf: shelf}, group, status)
	return true
}

// writeOutcomes writes all that wait, and then the further entries, in one go.
func (e *Engine) writeOutcomes(further ...ledger.Entry) error {
	u := &e.unwritten
	u.writing.Lock()
	defer u.writing.Unlock()
	u.mu.Lock()
	entries, landed := slices.Concat(u.entries, further), u.landed
	u.entries, u.landed = nil, nil
	u.mu.Unlock()
	if len(entries) == 0 {
		return nil
	}
	// Work stays on the shelf until its outcome is written, so that catchUp can tell.
	if err := e.Ledger.AppendAll(e.lifetime, entries...); err != nil {
		return err
	}
	if err := e.Unshelve(e.lifetime, landed...); err != nil {
		e.Emit.Warnf("%v", err)
	}
	return nil
}

// flushOutcomes only warns: the branch is the truth, so a failure here fails no group.
func (e *Engine) flushOutcomes() {
	if err := e.writeOutcomes(); err != nil {
		e.Emit.Warnf("%v", err)
	}
}
