// Package job chains the phases into the whole job. The command line, the
// session and the API all go through it, and so behave alike.
package job

import (
	"cmp"
	"context"
	"errors"

	"git-dex/finalize"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Spec says what to do.
type Spec struct {
	// Request, if set, is planned first.
	Request ralph.PlanRequest
	// Plan is the name or file of the plan to run if there is no request; "" is the current one.
	Plan   string
	Branch string
	// Aside builds on Branch or else the plan's own, and never on the one that is checked out.
	Aside bool
	// Reviewers picks some by name.
	Reviewers       []string
	NoReview, NoFix bool
	// Person approves plans; if nil, they are accepted.
	Person  ralph.Person
	Lenient ralph.Leniency
	// Finalize, if set, follows a run that is complete.
	Finalize *finalize.Request
}

// Summary is how a job ended.
type Summary struct {
	event.Run
	// Draft is set by a job that ends with a plan.
	Draft *ralph.PlanStatus `json:"draft,omitempty"`
	// DraftSeen says that the person was shown the draft for approval.
	DraftSeen bool             `json:"-"`
	Groups    []event.Group    `json:"groups,omitempty"`
	Review    *review.Report   `json:"review,omitempty"`
	Finalized *finalize.Report `json:"finalized,omitempty"`
	// Tolerated lists checks that failed before the work and still do.
	Tolerated []string        `json:"tolerated,omitempty"`
	Problems  []ralph.Problem `json:"problems,omitempty"`
	// Next is the command to type next.
	Next string `json:"next,omitempty"`

	// handle is what to type for the plan.
	handle string
}

// Conclude ends the engine's run with the result that the summary and the error add up to.
// It returns the error only if that is the user's to put right.
func Conclude(e *ralph.Engine, s *Summary, failure error) error {
	_, isUsage := errors.AsType[gitx.UsageError](failure)
	if failure != nil && !isUsage {
		s.Problems = append(s.Problems, ralph.ProblemOf("", failure))
	}
	result := ralph.ResultOf(s.Problems)
	if s.Review != nil {
		result = result.Worse(s.Review.Result)
	}
	if isUsage {
		result = event.Incomplete
	}
	var err error
	if s.Run, err = e.Finish(result); err != nil {
		s.Problems = append(s.Problems, ralph.ProblemOf("The run is not on the ledger", err))
		s.Result = s.Result.Worse(event.Incomplete)
	}
	// A refusal before any work is no news.
	if !isUsage {
		e.NotifyEnd(s.Problems)
	} else if s.Calls > 0 {
		e.NotifyEnd([]ralph.Problem{ralph.ProblemOf("", failure)})
	}
	if isUsage {
		return failure
	}
	return nil
}

// Plan drafts a plan and has it approved.
func Plan(ctx context.Context, e *ralph.Engine, request ralph.PlanRequest) (Summary, error) {
	var s Summary
	stored, err := e.Plan(ctx, request)
	if s.endWithDraft(stored, request.Person != nil && !request.DryRun, err); s.Draft != nil && !request.DryRun {
		if s.Next = "git dex run " + s.handle; !stored.Approved && !s.DraftSeen {
			s.Next += " --yes"
		}
	}
	return s, Conclude(e, &s, err)
}

// endWithDraft notes the plan, if any, that is left after its approval ended with err.
func (s *Summary) endWithDraft(stored *ralph.Stored, asked bool, err error) {
	if stored != nil && !errors.Is(err, ralph.ErrRejected) {
		s.handle = stored.Handle()
		s.Draft, s.DraftSeen = new(ralph.Describe(stored)), asked && !errors.Is(err, ralph.ErrNobodyToAsk)
	}
}

// Run plans the request if there is one, builds the plan, and reviews and fixes the result.
func Run(ctx context.Context, e *ralph.Engine, spec Spec) (Summary, error) {
	return runWith(ctx, e, spec, func(s *Summary) error { return s.run(ctx, e, spec) })
}

// runWith finalizes and concludes what work did.
func runWith(ctx context.Context, e *ralph.Engine, spec Spec, work func(*Summary) error) (Summary, error) {
	var s Summary
	err := work(&s)
	if spec.Finalize != nil && err == nil && len(s.Problems) == 0 && (s.Review == nil || s.Review.Result == event.Complete) {
		request := *spec.Finalize
		request.Branch = s.Branch
		err = s.finalize(ctx, e, request)
	}
	if err := Conclude(e, &s, err); err != nil {
		return s, err
	}
	// The user may have switched away since the run began.
	checkedOut, _ := e.Repo.CurrentBranch(context.WithoutCancel(ctx))
	if s.suggest(spec, checkedOut); s.Finalized != nil && s.Result != event.Interrupted {
		s.Next = s.afterFinalize(ctx, e)
	}
	return s, nil
}

func (s *Summary) run(ctx context.Context, e *ralph.Engine, spec Spec) error {
	reviewers, err := prepare(ctx, e, spec)
	if err != nil {
		return err
	}
	choice, err := choose(ctx, e, spec)
	if err != nil {
		s.endWithDraft(choice.Stored, spec.Person != nil, err)
		return err
	}
	return s.build(ctx, e, spec, choice, reviewers)
}

// build implements an approved plan, and reviews and fixes the result.
func (s *Summary) build(ctx context.Context, e *ralph.Engine, spec Spec, choice ralph.Choice, reviewers []review.Reviewer) error {
	s.handle = choice.Handle()
	if spec.Aside {
		spec.Branch = cmp.Or(spec.Branch, choice.OwnBranch())
	}
	if err := spec.checkBranch(ctx, e); err != nil {
		return err
	}
	built, err := e.Run(ctx, ralph.RunRequest{Plan: choice, Branch: spec.Branch, Lenient: spec.Lenient, Readers: len(reviewers)})
	if s.Groups, s.Problems = built.Groups, built.Problems; built.Lander == nil {
		return err
	}
	s.Branch = built.Branch
	defer func() { s.Tolerated = built.Lander.Tolerated() }()
	if err != nil || len(s.Problems) > 0 || spec.NoReview {
		return err
	}
	head, err := built.Lander.Tip()
	if err != nil {
		return err
	}
	at := review.Range{Branch: built.Branch, Base: built.Base, Head: head, BaseName: "the start of the plan"}
	if e.Settings.BaseRefGiven {
		if err := at.StartAt(ctx, e, e.Settings.BaseRef); err != nil {
			return err
		}
	}
	report, err := review.Review(ctx, e, review.Request{Range: at, Reviewers: reviewers, Fix: !spec.NoFix, Plan: choice.Name, Lander: built.Lander})
	if err == nil {
		s.Review = &report
	}
	return err
}

// prepare finds every fault in the input that can be found before a call is paid for.
func prepare(ctx context.Context, e *ralph.Engine, spec Spec) ([]review.Reviewer, error) {
	if err := e.CanBuild(ctx, agent.Task, agent.Repair, agent.Resolve); err != nil {
		return nil, err
	}
	if err := spec.checkBranch(ctx, e); err != nil {
		return nil, err
	}
	if e.Settings.BaseRef != "" {
		if _, err := review.BaseRef(ctx, e); err != nil {
			return nil, err
		}
	}
	if spec.Finalize != nil {
		if err := spec.Finalize.Check(e); err != nil {
			return nil, err
		}
	}
	if spec.NoReview {
		return nil, nil
	}
	reviewers, err := review.Reviewers(e, spec.Reviewers)
	if err != nil {
		return nil, err
	}
	for _, reviewer := range reviewers {
		if err := e.NeedAgent(agent.Review, reviewer.Agent); err != nil {
			return nil, err
		}
	}
	return reviewers, e.Need(agent.Verify, agent.Fix)
}

func (spec Spec) checkBranch(ctx context.Context, e *ralph.Engine) error {
	if spec.Branch == "" {
		return nil
	}
	if spec.Aside {
		if checkedOut, _ := e.Repo.CurrentBranch(ctx); checkedOut == spec.Branch {
			return gitx.Usagef("%s is checked out, and this run leaves the checkout alone; name another branch, or use `git dex run` there", spec.Branch)
		}
	}
	return e.Repo.CheckBranchName(ctx, spec.Branch)
}

func choose(ctx context.Context, e *ralph.Engine, spec Spec) (choice ralph.Choice, err error) {
	if request := spec.Request; request.Request != "" {
		request.Person, request.Resumes = spec.Person, true
		choice.Stored, err = e.Plan(ctx, request)
		return choice, err
	}
	if choice, err = e.ChoosePlan(ctx, spec.Plan); err != nil {
		return choice, err
	}
	if err := e.CanRun(choice.Plan); err != nil {
		return choice, err
	}
	return choice, e.Approve(ctx, choice.Stored, spec.Person)
}
