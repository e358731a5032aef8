package ralph

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// Problem is one reason why work is not complete.
type Problem struct {
	// Result is what the problem makes of the run.
	Result event.Result `json:"result"`
	// Text says what happened and what to do.
	Text string `json:"text"`
	// Output is what a failing command printed.
	Output string `json:"output,omitempty"`
	// AtStart is set for checks that failed before any work.
	AtStart bool `json:"atStart,omitempty"`
}

// ResultOf returns the worst of the problems' results.
func ResultOf(problems []Problem) event.Result {
	result := event.Complete
	for _, problem := range problems {
		result = result.Worse(problem.Result)
	}
	return result
}

// ProblemOf describes an error that kept the subject from being done.
func ProblemOf(subject string, err error) Problem {
	problem := Problem{Result: event.Incomplete, Text: err.Error()}
	if subject != "" {
		problem.Text = subject + ": " + problem.Text
	}
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		problem.Result, problem.Output, problem.AtStart = event.NeedsFixes, rejection.Output, rejection.atStart
	}
	if mismatch, ok := errors.AsType[*RulesMismatch](err); ok {
		problem.Output = mismatch.Diff
	}
	if errors.Is(err, context.Canceled) {
		problem = Problem{Result: event.Interrupted, Text: "Interrupted. Finished work is kept."}
	}
	if isDiskFull(err) || strings.Contains(problem.Output, gitx.NoSpace) {
		problem.Result = event.Incomplete
		problem.Text += ". The disk is full: free some space (`git dex clean` helps) and run the command again"
	}
	return problem
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), gitx.NoSpace)
}

// Rejection is why a commit may not land as it is. An agent may be able to repair it.
type Rejection struct {
	Reason string
	// Output is what the checks or the hook printed.
	Output string
	// AboutMessage is set if the commit's message is at fault, not its content.
	AboutMessage bool
	// Advice names the setting to change if the command, and not the code, is at fault.
	Advice string
	// atStart marks the starting commit's failure, which is no job's fault.
	atStart bool
}

func (r *Rejection) Error() string { return r.Reason }

func rejectionOf(failed []check.Result) *Rejection {
	var commands []string
	var output strings.Builder
	for _, result := range failed {
		commands = append(commands, "`"+result.Command+"`")
		output.WriteString("$ " + result.Command + "\n" + strings.TrimRight(result.Output, "\n") + "\n")
	}
	return &Rejection{Reason: strings.Join(commands, " and ") + " failed", Output: output.String()}
}

// BlockedError is an agent asking for a person.
type BlockedError struct{ Reason string }

func (e *BlockedError) Error() string { return "blocked: " + e.Reason }

// shareable describes an error without raw output, for the ledger.
func shareable(err error) string {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure.Brief()
	}
	if blocked, ok := errors.AsType[*BlockedError](err); ok {
		return blocked.Reason
	}
	return oneLine(err.Error(), 500)
}
