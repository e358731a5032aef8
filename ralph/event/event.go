// Package event defines what git-dex reports while it works. Domain packages
// print nothing: the terminal, --events and the run's log all render these.
package event

import (
	"fmt"
	"time"
)

// Kind says what happened, and so which payload of an Event is set.
type Kind string

// The kinds of event.
const (
	RunStarted    Kind = "run.started"    // Run
	RunFinished   Kind = "run.finished"   // Run
	JobQueued     Kind = "job.queued"     // Job
	GroupChanged  Kind = "group"          // Group; Text says why
	CallStarted   Kind = "call.started"   // Call
	CallActivity  Kind = "call.activity"  // Call; Text names the tool in use
	CallText      Kind = "call.text"      // Call; Text is what the agent said
	CallFinished  Kind = "call.finished"  // Call
	CheckStarted  Kind = "check.started"  // Check
	CheckFinished Kind = "check.finished" // Check
	Landed        Kind = "landed"         // Commit
	DebateTurn    Kind = "debate.turn"    // Turn; Text is the critique
	Screenshot    Kind = "screenshot"     // Call and Image
	Note          Kind = "note"           // Text
	Warning       Kind = "warning"        // Text
	Command       Kind = "command"        // Text is a command line, for --verbose
)

// Event is one thing that happened. Its text may come from an agent or a
// repository, so whatever shows it must keep it inert.
type Event struct {
	Time time.Time `json:"time"`
	Kind Kind      `json:"type"`
	// Job is set in a batch, to the name of the plan that the event belongs to.
	Job string `json:"job,omitempty"`
	// Task is the id of the group that the event belongs to, if any.
	Task string `json:"task,omitempty"`
	// Round says that Task is the number of a loop's round.
	Round  bool    `json:"round,omitempty"`
	Text   string  `json:"text,omitempty"`
	Run    *Run    `json:"run,omitempty"`
	Group  *Group  `json:"group,omitempty"`
	Call   *Call   `json:"call,omitempty"`
	Check  *Check  `json:"check,omitempty"`
	Commit *Commit `json:"commit,omitempty"`
	Turn   *Turn   `json:"turn,omitempty"`
	Image  *Image  `json:"image,omitempty"`
}

// Subject names the event's task for a person, as in "task 2" or "round 2".
func (e Event) Subject() string {
	if e.Round {
		return "round " + e.Task
	}
	return "task " + e.Task
}

// Sink receives events from many goroutines, and stamps their time.
type Sink func(Event)

// Notef reports progress.
func (emit Sink) Notef(format string, args ...any) {
	emit(Event{Kind: Note, Text: fmt.Sprintf(format, args...)})
}

// Warnf reports something that the user should know and that stops nothing.
func (emit Sink) Warnf(format string, args ...any) {
	emit(Event{Kind: Warning, Text: fmt.Sprintf(format, args...)})
}
