// Package review fans a change out to reviewers, verifies and fixes what they
// find, and remembers the result by content so that nothing is paid for twice.
package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// Request asks for one review.
type Request struct {
	Range
	Reviewers []Reviewer
	// Force reviews afresh what has been reviewed.
	Force bool
	// Fix adds the fixer, whose commits land on the range's branch.
	Fix     bool
	Lenient ralph.Leniency
	// Plan and Lander are those of the run that built the branch, if one just did.
	Plan   string
	Lander *ralph.Lander
}

// Report is the result of a review.
type Report struct {
	Result event.Result `json:"result"`
	Branch string       `json:"branch,omitempty"`
	Base   string       `json:"base"`
	Head   string       `json:"head"`
	// Empty says that there was nothing to review, which is not the same as clean.
	Empty     bool      `json:"empty,omitempty"`
	Reviewers []string  `json:"reviewers"`
	FailOn    Severity  `json:"failOn"`
	Findings  []Finding `json:"findings"`
	// Omitted lists the files that reviewers were told about without their text.
	Omitted  []Omitted       `json:"omitted,omitempty"`
	Problems []ralph.Problem `json:"problems,omitempty"`
}

// Blocking returns the open findings at or above the bar.
func (r Report) Blocking() []Finding {
	return where(r.Findings, func(f Finding) bool { return f.Blocks(r.FailOn) })
}

// session is what the rounds of one review share.
type session struct {
	engine    *ralph.Engine
	request   Request
	reviewers []Reviewer
	bar       Severity
	// slots bounds the calls at once.
	slots chan struct{}
}

func newSession(e *ralph.Engine, request Request) *session {
	return &session{
		engine: e, request: request, reviewers: request.Reviewers, bar: Severity(e.Settings.FailOn),
		slots: make(chan struct{}, max(e.Settings.Jobs, len(request.Reviewers))),
	}
}

// Review reviews a range. Its error is for wrong input; whatever else goes wrong is in the report.
func Review(ctx context.Context, e *ralph.Engine, request Request) (Report, error) {
	s := newSession(e, request)
	if request.Fix {
		if err := s.prepareToFix(ctx); err != nil {
			return Report{}, err
		}
	}
	r, err := s.open(ctx, request.Range)
	if err != nil {
		return Report{}, err
	}
	base := request.BaseName
	if request.Base != e.Repo.EmptyTree() {
		base += " (" + gitx.ShortID(request.Base) + ")"
	}
	e.Emit.Notef("Reviewing %s against %s", cmp.Or(request.Branch, gitx.ShortID(request.Head)), base)
	if r.subject.isEmpty() {
		return r.report(nil)
	}
	r.heedFinal()
	r, err = r.conduct(ctx)
	if _, isUsage := errors.AsType[gitx.UsageError](err); isUsage {
		return Report{}, err
	}
	return r.report(err)
}

// Check refuses a request that cannot be met, before anything is paid for.
func (r Request) Check() error {
	if r.Fix && r.Branch == "" {
		return gitx.Usagef("fixes need a branch to land on; make one with `git switch -c NAME %s`, or leave out --fix", gitx.ShortID(r.Head))
	}
	return nil
}

func (s *session) prepareToFix(ctx context.Context) error {
	if err := s.request.Check(); err != nil {
		return err
	}
	if err := s.engine.CanBuild(ctx, agent.Fix); err != nil {
		return err
	}
	return s.engine.Hold(ctx, s.request.Branch)
}

// begin starts the run, which a review that is remembered never does.
func (s *session) begin(ctx context.Context) error {
	return s.engine.Begin(ctx, s.request.Plan, s.request.Branch)
}

// lander gates fixes as the branch's other commits were gated, so also by its plan's checks.
func (r *round) lander(ctx context.Context) (*ralph.Lander, error) {
	if r.request.Lander == nil {
		request := ralph.LanderRequest{Branch: r.request.Branch, Lenient: r.request.Lenient}
		stored, err := r.plan()
		if err != nil {
			return nil, err
		}
		if stored != nil {
			if err := stored.NeedApproval(); err != nil {
				return nil, err
			}
			request.Checks = stored.Checks
		}
		if err := r.begin(ctx); err != nil {
			return nil, err
		}
		if r.request.Lander, err = r.engine.NewLander(ctx, request); err != nil {
			return nil, err
		}
	}
	return r.request.Lander, nil
}

// Unfinished is the report of a review that has got nowhere yet.
func (r Request) Unfinished(e *ralph.Engine) Report {
	report := Report{Result: event.Incomplete, Branch: r.Branch, Base: r.Base, Head: r.Head, FailOn: Severity(e.Settings.FailOn), Findings: []Finding{}}
	for _, reviewer := range r.Reviewers {
		report.Reviewers = append(report.Reviewers, reviewer.Name)
	}
	return report
}

func (r *round) report(failure error) (Report, error) {
	report := r.request.Unfinished(r.engine)
	report.Head, report.Empty, report.Problems = r.at.Head, r.subject.isEmpty(), problemsOf(failure)
	report.Omitted = slices.SortedFunc(maps.Values(r.subject.omitted), func(a, b Omitted) int { return cmp.Compare(a.File, b.File) })
	var err error
	report.Findings, err = r.findings()
	if report.Result = ralph.ResultOf(report.Problems); len(report.Blocking()) > 0 {
		report.Result = report.Result.Worse(event.NeedsFixes)
	}
	return report, err
}

// problemsOf makes one problem of all the reviewers that failed, since they mostly fail alike.
func problemsOf(failure error) []ralph.Problem {
	if failure == nil {
		return nil
	}
	if errors.Is(failure, errNotLanded) {
		return []ralph.Problem{ralph.ProblemOf("", failure)}
	}
	joined, isJoined := failure.(interface{ Unwrap() []error }) // Only consult's own list is meant.
	first, byReviewer := errors.AsType[*reviewerError](failure)
	if !isJoined || !byReviewer {
		return []ralph.Problem{ralph.ProblemOf("The review is not finished", failure)}
	}
	var names []string
	for _, err := range joined.Unwrap() {
		if failed, ok := errors.AsType[*reviewerError](err); ok {
			names = append(names, failed.name)
		}
	}
	return []ralph.Problem{ralph.ProblemOf("The review has no answer from "+strings.Join(names, ", "), first.err)}
}
