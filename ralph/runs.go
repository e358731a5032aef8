package ralph

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
)

// unfinishedRun is a run that has no summary on the ledger: it is live, or it was killed.
type unfinishedRun struct {
	RunRecord
	// running holds the ids of the groups at work.
	running map[string]bool
}

// unfinishedRuns reads those runs from their local logs. A live one has no result.
func (e *Engine) unfinishedRuns() []unfinishedRun {
	var runs []unfinishedRun
	entries, _ := os.ReadDir(e.unfinishedDir())
	for _, entry := range entries {
		run := e.replayRun(entry.Name())
		if run.ID == "" {
			continue
		}
		if dead, err := e.wasKilled(entry.Name()); err != nil {
			continue // It has just finished.
		} else if dead {
			run.Result, run.running = event.Interrupted, nil
		}
		runs = append(runs, run)
	}
	return runs
}

// wasKilled fails for a run that has finished, or never began.
func (e *Engine) wasKilled(id string) (bool, error) {
	probe := flock.New(filepath.Join(e.unfinishedDir(), id), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	return probe.TryRLock()
}

// IsLive reports whether a run is at work, without reading its log.
func (e *Engine) IsLive(id string) bool {
	dead, err := e.wasKilled(id)
	return err == nil && !dead
}

func (e *Engine) replayRun(id string) unfinishedRun {
	run := unfinishedRun{RunRecord{Run: event.Run{Commits: []event.Commit{}}}, map[string]bool{}}
	file, err := os.Open(filepath.Join(e.RunDir(id), EventsFile))
	if err != nil {
		return run
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var happened event.Event
		if decoder.Decode(&happened) != nil {
			return run
		}
		switch happened.Kind {
		case event.RunStarted:
			run.Run = *happened.Run
		case event.GroupChanged:
			run.running[happened.Group.ID] = happened.Group.State == event.Running
		default:
		}
		run.add(happened)
	}
}

// LiveRuns lists the runs that are at work now.
func (e *Engine) LiveRuns() []event.Run {
	live := []event.Run{}
	for _, run := range e.unfinishedRuns() {
		if run.Result == "" {
			live = append(live, run.Run)
		}
	}
	return live
}

// Runs lists at most limit runs whose ids pass the filter, newest first. A live one has no result.
func (e *Engine) Runs(limit int, filter func(id string) bool) ([]RunRecord, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	runs := []RunRecord{}
	named := func(name string) bool { return filter(strings.TrimSuffix(name, ".json")) }
	for run, err := range ledger.NewestNamed[RunRecord](view, runsJournal, named) {
		if err != nil {
			return nil, err
		}
		// The id names a directory of logs, and may come from another clone.
		if ledger.IsStamp(run.ID) && filter(run.ID) {
			runs = append(runs, run)
		}
		if len(runs) >= limit {
			break
		}
	}
	for _, run := range e.unfinishedRuns() {
		if filter(run.ID) {
			runs = append(runs, run.RunRecord)
		}
	}
	slices.SortStableFunc(runs, func(a, b RunRecord) int { return strings.Compare(b.ID, a.ID) })
	runs = slices.CompactFunc(runs, func(a, b RunRecord) bool { return a.ID == b.ID })
	return runs[:min(limit, len(runs))], nil
}

// ShortRunID is the random end of a run's id, which is enough to name it.
func ShortRunID(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }
