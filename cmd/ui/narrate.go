package ui

import (
	"cmp"
	"fmt"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// Lasting says when an event earns a line that stays.
type Lasting int

// From the most detailed to the most important.
const (
	IfVerbose Lasting = iota
	WithoutBoard
	Always
)

// Narrate puts an event into safe words, or returns "".
func Narrate(e event.Event) (text string, lasting Lasting) {
	if e.Job != "" {
		return narrateJob(e)
	}
	text, lasting = narrate(e)
	if text != "" && e.Task != "" && e.Call == nil {
		text = e.Subject() + ": " + text
	}
	if e.Kind == event.CallText {
		return strings.TrimRight(Safe(text), "\n"), lasting
	}
	return Line(text), lasting
}

func narrate(e event.Event) (string, Lasting) {
	switch e.Kind {
	case event.Note, event.Warning:
		return e.Text, Always
	case event.Command:
		return "$ " + e.Text, IfVerbose
	case event.GroupChanged:
		return narrateGroup(e)
	case event.CallStarted:
		if e.Call.Role == string(agent.Repair) { // Without it, a failed check would seem to have landed.
			return callName(e) + ": calling " + e.Call.Agent, Always
		}
		return callName(e) + ": calling " + e.Call.Agent, WithoutBoard
	case event.CallActivity, event.CallText:
		return callName(e) + ": " + e.Text, IfVerbose
	case event.CallFinished:
		if e.Call.Failure != "" {
			return fmt.Sprintf("%s: %s gave no answer (%s)", callName(e), e.Call.Agent, e.Call.Failure), WithoutBoard
		}
		return fmt.Sprintf("%s: %s answered in %s", callName(e), e.Call.Agent, Elapsed(e.Call.Seconds)), WithoutBoard
	case event.CheckStarted:
		return "running " + e.Check.Command, IfVerbose
	case event.CheckFinished:
		if !e.Check.Passed {
			return "`" + e.Check.Command + "` failed", Always
		}
		return "`" + e.Check.Command + "` passed", IfVerbose
	case event.DebateTurn:
		return narrateTurn(e.Turn), Always
	case event.Screenshot:
		return callName(e) + ": kept the screenshot " + e.Image.Name, Always
	case event.Landed:
		return "landed " + gitx.ShortID(e.Commit.ID) + " " + e.Commit.Subject, Always
	default:
		return "", IfVerbose
	}
}

func narrateGroup(e event.Event) (string, Lasting) {
	switch {
	case e.Text != "" && e.Group.State == event.Blocked:
		return "blocked: " + e.Text, Always
	case e.Text != "":
		return e.Text, Always
	case e.Group.State == event.Running:
		return "started: " + e.Group.Title, WithoutBoard
	}
	return "", IfVerbose
}

// callName is how a call is known, such as "task 2 repair" or "review quality".
func callName(e event.Event) string {
	call := e.Call
	switch {
	case call.Task == "":
		return strings.TrimSpace(call.Role + " " + call.Reviewer)
	case call.Role == "task", call.Role == "bare":
		return e.Subject()
	}
	return e.Subject() + " " + cmp.Or(call.Role, "call")
}
