package event

import "time"

// Result is how a command ended.
type Result string

// The results, from best to worst.
const (
	Complete    Result = "COMPLETE"
	NeedsFixes  Result = "NEEDS_FIXES"
	Incomplete  Result = "INCOMPLETE"
	Interrupted Result = "INTERRUPTED"
)

// Worse returns whichever of the two results wins.
func (r Result) Worse(other Result) Result {
	for _, result := range []Result{Interrupted, Incomplete, NeedsFixes} {
		if r == result || other == result {
			return result
		}
	}
	return Complete
}

// Run is one invocation of a command that calls agents or moves a branch.
type Run struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Plan    string    `json:"plan,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Result  Result    `json:"result,omitempty"`
	Calls   int       `json:"calls"`
	Usage   Usage     `json:"usage"`
	Commits []Commit  `json:"commits"`
}

// State is where a group stands.
type State string

// The states of a group.
const (
	Open    State = "open"
	Running State = "running"
	Done    State = "done"
	Failed  State = "failed"
	Blocked State = "blocked"
)

// Group is a plan's group and where it stands.
type Group struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	State   State    `json:"state"`
	Depends []string `json:"depends"`
	Agent   string   `json:"agent"`
	Checks  []string `json:"checks"`
	Commit  string   `json:"commit,omitempty"`
	// Reason says why the group failed or is blocked.
	Reason string `json:"reason,omitempty"`
	// Ref holds work that has not landed.
	Ref string `json:"ref,omitempty"`
}

// Call is one agent process.
type Call struct {
	// ID counts the calls of a run from 1.
	ID       int     `json:"id"`
	Role     string  `json:"role"`
	Agent    string  `json:"agent"`
	Task     string  `json:"task,omitempty"`
	Reviewer string  `json:"reviewer,omitempty"`
	Seconds  float64 `json:"seconds,omitempty"`
	Usage    Usage   `json:"usage,omitzero"`
	// Failure is the kind of failure, or empty. It never quotes the agent.
	Failure string `json:"failure,omitempty"`
}

// Usage counts tokens the same way for every agent: Input leaves out Cached.
type Usage struct {
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Output int64 `json:"output"`
	// Cost is in US dollars, and zero if the agent reports none.
	Cost float64 `json:"cost"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Cached + other.Cached, u.Output + other.Output, u.Cost + other.Cost}
}

// Tokens is every token read or written.
func (u Usage) Tokens() int64 { return u.Input + u.Cached + u.Output }

// Check is one check command on one tree.
type Check struct {
	Command string  `json:"command"`
	Tree    string  `json:"tree"`
	Passed  bool    `json:"passed"`
	Seconds float64 `json:"seconds,omitempty"`
	// Remembered says that the check passed on this tree before, and did not run.
	Remembered bool `json:"remembered,omitempty"`
}

// Commit is a commit that git-dex put on a branch.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}
