package ralph

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
)

const (
	// EventsFile is in a run's directory, and has one event a line.
	EventsFile  = "events.jsonl"
	runsJournal = "runs"
	// maxTalk bounds how much of what agents say and do goes into a run's events file.
	maxTalk = 16 << 20
)

// RunRecord is a run's summary on the ledger.
type RunRecord struct {
	event.Run
	CallList []event.Call `json:"callList"`
}

// add counts an event towards the summary.
func (r *RunRecord) add(e event.Event) {
	switch e.Kind {
	case event.CallFinished:
		r.Calls, r.Usage, r.CallList = r.Calls+1, r.Usage.Plus(e.Call.Usage), append(r.CallList, *e.Call)
	case event.Landed:
		r.Commits = append(r.Commits, *e.Commit)
	default:
	}
	r.Seconds = e.Time.Sub(r.Started).Round(time.Millisecond).Seconds()
}

// runLog puts events in order, sums them up, and keeps them in a local file that other processes follow.
type runLog struct {
	mu     sync.Mutex
	sink   event.Sink
	record RunRecord
	file   *os.File
	talk   int
	// rounds says that the run's tasks are the rounds of a loop.
	rounds atomic.Bool
	// alive is locked for as long as the run lasts.
	alive *flock.Flock
}

func (l *runLog) emit(e event.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.Time, e.Round = time.Now(), e.Task != "" && l.rounds.Load()
	l.record.add(e)
	isTalk := e.Kind == event.CallText || e.Kind == event.CallActivity
	if isTalk {
		l.talk += len(e.Text)
	}
	if l.file != nil && e.Kind != event.Command && (!isTalk || l.talk < maxTalk) {
		_ = json.NewEncoder(l.file).Encode(e) // Only viewers read it; a full disk shows where it matters.
	}
	if l.sink != nil {
		l.sink(e)
	}
}

// run is the summary so far.
func (l *runLog) run() event.Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.record.Run
}

// describe announces the run, and does so again when it learns its plan or branch.
func (l *runLog) describe(planName, branch string) {
	l.mu.Lock()
	run := &l.record.Run
	planName, branch = cmp.Or(planName, run.Plan), cmp.Or(branch, run.Branch)
	known := run.Plan == planName && run.Branch == branch && planName+branch != ""
	run.Plan, run.Branch = planName, branch
	announced := *run
	l.mu.Unlock()
	if !known {
		l.emit(event.Event{Kind: event.RunStarted, Run: &announced})
	}
}

// RunID names this run.
func (e *Engine) RunID() string { return e.log.record.ID }

// RunDir holds a run's events and its agents' raw output.
func (e *Engine) RunDir(id string) string { return filepath.Join(e.StateDir, "runs", id) }

func (e *Engine) unfinishedDir() string { return filepath.Join(e.StateDir, "unfinished-runs") }

func (e *Engine) openLog() error {
	dir := e.RunDir(e.RunID())
	alive := flock.New(filepath.Join(e.unfinishedDir(), e.RunID()))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.MkdirAll(e.unfinishedDir(), 0o700), alive.Lock()); err != nil {
		return fmt.Errorf("keep logs in %s: %w", e.StateDir, err)
	}
	file, err := os.OpenFile(filepath.Join(dir, EventsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	e.log.mu.Lock()
	defer e.log.mu.Unlock()
	e.log.file, e.log.alive = file, alive
	return nil
}

// Finish ends the run. If it began, its summary goes on the ledger.
func (e *Engine) Finish(result event.Result) (event.Run, error) {
	l := &e.log
	l.mu.Lock()
	l.record.Result = result
	l.record.add(event.Event{Time: time.Now()})
	record := l.record
	l.mu.Unlock()
	var err error
	if l.alive != nil && !e.options.DryRun {
		err = e.writeOutcomes(record.entry())
	}
	e.Emit(event.Event{Kind: event.RunFinished, Run: &record.Run})
	if l.alive != nil {
		if err == nil {
			err = os.Remove(l.alive.Path())
		}
		_, _ = l.file.Close(), l.alive.Unlock()
	}
	return record.Run, err
}

func (r *RunRecord) entry() ledger.Entry {
	return ledger.Entry{
		Message: fmt.Sprintf("End %s %s: %s", r.Command, cmp.Or(r.Plan, r.Branch), r.Result),
		Records: []ledger.Record{ledger.JSON(ledger.Dated(runsJournal, r.ID+".json"), r)},
	}
}
