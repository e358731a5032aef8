package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// FailureKind says why a call gave no answer.
type FailureKind string

// The kinds of failure.
const (
	Transient      FailureKind = "transient"        // worth retrying; from Call, the retries are spent
	Login          FailureKind = "login"            // the agent is not logged in
	UsageLimit     FailureKind = "usage-limit"      // from Call, waiting did not or would not help
	ContextTooLong FailureKind = "context-too-long" // the prompt or the session does not fit the model
	Budget         FailureKind = "budget"           // a cap on calls, tokens or cost is reached
	Unclear        FailureKind = "unclear"          // two answers in a row could not be read
	Timeout        FailureKind = "timeout"          // the call ran for MaxTime
	Refused        FailureKind = "refused"          // a retry would fail alike, as for an unknown model
)

// Failure is a call that gave no usable answer.
type Failure struct {
	Kind  FailureKind
	Agent string
	// Detail is one line in the agent's own words, and may hold secrets.
	Detail string
	// Log is the file with the call's raw output, if there is one.
	Log string

	// what and next replace the kind's usual words, and never quote the agent.
	what, next string
	// chooser is what picks this call's agent, where --cli does not.
	chooser string
	// reset is when a usage limit ends, or zero if that is unknown.
	reset time.Time
	// early says that a call used up its ration, and not the whole budget.
	early bool
}

// Error says what happened and what to type next.
func (f *Failure) Error() string {
	text := f.Brief()
	if f.Detail != "" {
		text += "\n  " + f.Detail
	}
	if f.Log != "" {
		text += "\n  log: " + f.Log
	}
	return text
}

// Brief is Error without the agent's output, and so is safe to share.
func (f *Failure) Brief() string {
	what, next := f.Kind.words()
	return fmt.Sprintf("%s %s: %s", f.Agent, cmp.Or(f.what, what), advise(cmp.Or(f.next, next), f.chooser))
}

// FinalReviewer is the reviewer to which --duo gives the verify role's agent.
const FinalReviewer = "final"

// anyReviewer stands in advice until the reviewer is known.
const anyReviewer = "<reviewer>"

// chooser names what picks the agent for a role, or is "" if that is --cli.
func (c *Caller) chooser(role Role, wanted string) string {
	switch {
	case role == Debate, role == Plan && wanted != "":
		return "--debate=A,B"
	case wanted == "" && c.options.Roles[role] != "":
		return "`git config dex.role." + string(role) + ".agent NAME[:MODEL]`"
	case wanted != "" && role == Review:
		return "the line `agent: NAME[:MODEL]` in .dex/reviewers/" + anyReviewer + ".md"
	case wanted != "":
		return "the task's line `Agent: NAME[:MODEL]` in the plan"
	}
	return ""
}

// failureOf words a failure for one request. Calls share an account's failure, so it is a copy.
func (c *Caller) failureOf(request Request, failure *Failure) *Failure {
	worded := *failure
	worded.chooser = c.chooser(request.Role, request.Agent)
	if request.Reviewer == FinalReviewer && request.Agent != "" && request.Agent == c.options.Roles[Verify] {
		worded.chooser = c.chooser(Verify, "")
	} else if request.Reviewer != "" {
		worded.chooser = strings.Replace(worded.chooser, anyReviewer, request.Reviewer, 1)
	}
	return &worded
}

// advise makes advice to choose another agent name the chooser, if there is one.
func advise(advice, chooser string) string {
	if chooser == "" {
		return advice
	}
	return strings.NewReplacer("with --cli NAME:MODEL", "with "+chooser, "with --cli", "with "+chooser).Replace(advice)
}

func (k FailureKind) words() (what, next string) {
	switch k {
	case Login:
		return "is not logged in", "log in, then run the command again"
	case UsageLimit:
		return "has reached its usage limit", "run the command again later, or choose another agent with --cli"
	case ContextTooLong:
		return "ran out of context", "split the work, or choose a larger model with --cli NAME:MODEL"
	case Budget:
		return "has spent its budget", "raise the cap, or run the command again to go on"
	case Unclear:
		return "twice gave an answer that could not be read", "run the command again, or choose another agent with --cli"
	case Timeout:
		return "ran out of time", "split the work, or raise the limit with `git config dex.maxTime DURATION`"
	case Refused:
		return "refused the call", "check the agent and its model with `git dex doctor`"
	default:
		return "failed", "run the command again, or choose another agent with --cli"
	}
}

// Fatal reports whether further calls are pointless.
func Fatal(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && (failure.Kind == Login || failure.Kind == Budget)
}

// apiFailure classifies an error event by its HTTP status, which is zero if
// unknown, and by the words that vendors use. It must never see an answer.
func apiFailure(status int, message string) *Failure {
	failure := &Failure{Kind: Transient, Detail: message}
	switch {
	case status == http.StatusUnauthorized, mentions(message, "not logged in", "sign in again", "run /login", "using /login", "no api key"):
		failure.Kind = Login
	case status == http.StatusPaymentRequired, mentions(message, "credit balance", "insufficient_quota", "exceeded your current quota", "quota exceeded. check your plan"):
		failure.Kind, failure.what, failure.next = Refused, "is out of credit", "add credit, or choose another agent with --cli"
	case mentions(message, "usage limit"):
		failure.Kind = UsageLimit
	case status == http.StatusRequestEntityTooLarge, mentions(message, "context window", "context length", "prompt is too long", "input token count"):
		failure.Kind = ContextTooLong
	case status == http.StatusBadRequest, status == http.StatusForbidden, status == http.StatusNotFound:
		failure.Kind = Refused
	}
	return failure
}

// statusFailure is apiFailure for a message that may start with its HTTP status.
func statusFailure(message string) *Failure {
	first, _, _ := strings.Cut(message, " ")
	status, _ := strconv.Atoi(first)
	return apiFailure(status, message)
}

func cutOff() *Failure {
	return &Failure{Kind: Transient, what: "was cut off at the model's output limit"}
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	for _, phrase := range phrases {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}

// clip shortens text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// oneLine is clip without line breaks and control characters.
func oneLine(text string, limit int) string {
	gap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(clip(strings.TrimSpace(text), limit), gap), " ")
}
