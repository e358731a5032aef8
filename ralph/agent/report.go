package agent

import (
	"bytes"
	"strings"

	"git-dex/ralph/event"
)

// report is what an adapter has made of a process's output so far.
type report struct {
	role   Role
	prompt string
	emit   func(kind event.Kind, text string)
	// stop ends the process early.
	stop func(cause error)
	// stopped is closed before the process is sent a signal.
	stopped <-chan struct{}
	// meter is told the usage so far, and returns a failure once a cap is reached.
	meter func(used event.Usage) *Failure

	usage event.Usage
	// answer is the latest message, and counts only once answered is set.
	answer   string
	answered bool
	failure  *Failure
	// overdrawn is the meter's failure, which the CLI's last words do not replace.
	overdrawn *Failure
	// refusals counts the retries of a failed login since the model last spoke.
	refusals int
	// arriving cuts a message that arrives in pieces into lines, and is nil between messages.
	arriving *lineWriter
}

// saying shows a chat's answer line by line while it arrives. The whole message still goes to said.
func (r *report) saying(piece string) {
	if r.role != Chat {
		return
	}
	if r.arriving == nil {
		show := func(lines []byte) {
			for line := range bytes.Lines(lines) {
				r.emit(event.CallText, clip(string(bytes.TrimRight(line, "\r\n")), maxSaid))
			}
		}
		r.arriving = &lineWriter{whole: show, overlong: show, limit: func([]byte) int { return maxLine }}
	}
	_, _ = r.arriving.Write([]byte(piece))
}

// said records a message, which is the answer unless another follows.
func (r *report) said(text string) {
	r.refusals = 0
	if strings.TrimSpace(text) != "" {
		if r.answer = text; r.arriving == nil {
			r.emit(event.CallText, clip(text, maxSaid))
		}
	}
	if r.arriving != nil {
		r.arriving.flush()
		r.arriving = nil
	}
}

// used records a tool call. What the model said before it was no final answer.
func (r *report) used(tool, input string) {
	r.refusals, r.answer = 0, ""
	r.emit(event.CallActivity, oneLine(tool+" "+clip(input, maxActivity), maxActivity))
}

// goingOn records that a reply is counted in usage and that another is to follow, if the budget allows.
func (r *report) goingOn() {
	if failure := r.meter(r.usage); failure != nil {
		r.overdrawn = failure
		r.stop(failure)
	}
}

// finish records a final event of success.
func (r *report) finish() {
	if strings.TrimSpace(r.answer) == "" {
		r.fail(&Failure{Kind: Transient, what: "gave an empty answer"})
		return
	}
	r.answered, r.failure = true, nil
}

// fail records a final event of failure.
func (r *report) fail(failure *Failure) { r.answered, r.failure = false, failure }

// overflow records an answer of more than maxAnswerLine.
func (r *report) overflow() {
	r.answer = ""
	r.fail(&Failure{Kind: Transient, what: "gave an answer of more than 8 MiB"})
}

// stopping reports whether the process is being ended.
func (r *report) stopping() bool {
	select {
	case <-r.stopped:
		return true
	default:
		return false
	}
}

// abort ends a process that would go on failing.
func (r *report) abort(failure *Failure) {
	r.fail(failure)
	r.stop(failure)
}

// retrying records that the CLI is repeating a request by itself. It may do so
// once for a failed login, which is how it renews an expired token.
func (r *report) retrying(failure *Failure) {
	r.emit(event.CallActivity, oneLine("retrying: "+failure.Detail, maxActivity))
	if failure.Kind != Login {
		return
	}
	if r.refusals++; r.refusals > 1 {
		r.abort(failure)
	}
}
