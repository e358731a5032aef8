package score

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
)

// fact is the little of one record that scores need. Agents go by name alone.
type fact struct {
	// Subject is the plan, the group or the reviewer.
	Subject, Agent string
	Planners       []string
	Outcome        *outcome
	// Raised lists the ids of a reviewer's findings.
	Raised   []string
	Verdicts []verdict
	Spent    []Score
}

type outcome struct {
	Landed, Stumbled bool
	Repairs          int
}

type verdict struct {
	Finding, Fixer string
	Upheld         bool
}

type reader func(record string, content []byte) (fact, error)

// readerOf is nil for a record that says nothing about agents.
func readerOf(record string) reader {
	switch top, _, _ := strings.Cut(record, "/"); {
	case !strings.HasSuffix(record, ".json"):
	case top == "runs":
		return decoding(ofRun)
	case top == "plans" && strings.HasSuffix(record, "-accepted.json"):
		return decoding(ofAcceptance)
	case top == "plans" && strings.Count(record, "/") == 4 && strings.Contains(record, "/groups/"):
		return decoding(ofOutcome)
	case top == "reviews" && strings.HasSuffix(record, "-reviewer.json"):
		return decoding(ofOpinion)
	case top == "reviews" && strings.HasSuffix(record, "-resolutions.json"):
		return decoding(ofJudgement)
	}
	return nil
}

func decoding[T any](reduce func(record string, value T) fact) reader {
	return func(record string, content []byte) (fact, error) {
		var value T
		err := json.Unmarshal(content, &value)
		return reduce(record, value), err
	}
}

func ofRun(_ string, run ralph.RunRecord) (f fact) {
	for _, call := range run.CallList {
		spent := Score{Agent: agent.NameOf(call.Agent), Calls: 1, Seconds: call.Seconds, Usage: call.Usage}
		if call.Failure != "" && call.Failure != "interrupted" {
			spent.FailedCalls = 1
		}
		if at := slices.IndexFunc(f.Spent, func(s Score) bool { return s.Agent == spent.Agent }); at >= 0 {
			f.Spent[at].spend(spent)
		} else {
			f.Spent = append(f.Spent, spent)
		}
	}
	return f
}

func ofAcceptance(_ string, origin ralph.Origin) fact {
	f := fact{Subject: origin.Name + "@" + origin.ID}
	for author := range strings.SplitSeq(origin.Agent, ",") {
		if name := agent.NameOf(author); name != "" {
			f.Planners = append(f.Planners, name)
		}
	}
	return f
}

func ofOutcome(record string, o ralph.Outcome) fact {
	if o.Agent == "" || o.Agent == ralph.ByHand {
		return fact{}
	}
	red := o.State == event.Failed && slices.ContainsFunc(o.Results, func(r check.Result) bool { return !r.Passed })
	return fact{Subject: path.Dir(record), Agent: agent.NameOf(o.Agent), Outcome: &outcome{
		Landed: o.State == event.Done, Stumbled: red || o.Repairs > 0 || o.Attempts > 1, Repairs: o.Repairs,
	}}
}

// opinion and judgement are the parts of a review's records that matter here.
type (
	opinion struct {
		Reviewer, Agent string
		Findings        []struct{ ID string }
	}
	judgement struct {
		Resolutions []struct{ ID, Status, Fixer string }
	}
)

func ofOpinion(_ string, o opinion) fact {
	f := fact{Subject: o.Reviewer, Agent: agent.NameOf(o.Agent)}
	for _, finding := range o.Findings {
		if f.Agent != "" { // Otherwise it was carried over with no call.
			f.Raised = append(f.Raised, finding.ID)
		}
	}
	return f
}

func ofJudgement(_ string, j judgement) (f fact) {
	for _, r := range j.Resolutions {
		f.Verdicts = append(f.Verdicts, verdict{Finding: r.ID, Fixer: agent.NameOf(r.Fixer), Upheld: r.Status != "rejected"})
	}
	return f
}
