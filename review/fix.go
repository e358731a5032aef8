package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/prompt"
	"git-dex/ralph/workspace"
)

// maxFocusedRounds bounds the fixing, since a reviewer can always find one more thing.
const maxFocusedRounds = 3

// mend alternates the fixer and focused rounds. It returns the round of the last content that it reached.
func (r *round) mend(ctx context.Context) (*round, error) {
	if err := r.resume(ctx); err != nil {
		return r, err
	}
	for turn := 0; ; turn++ {
		findings, err := r.findings()
		if err != nil {
			return r, err
		}
		open := where(findings, func(f Finding) bool { return f.Status == Open })
		blocking := where(open, func(f Finding) bool { return f.Blocks(r.bar) })
		// Minor findings get one turn, and keep no loop going.
		if len(open) == 0 || len(blocking) == 0 && r.memory.fixerRan || turn == maxFocusedRounds {
			return r, r.verify(ctx)
		}
		open = open[:min(len(open), 4*perCall)]
		fix, err := r.fix(ctx, open)
		if err != nil {
			return r.withoutFix(ctx, open, fix, err)
		}
		if fix.head != r.at.Head {
			if r, err = r.refocus(ctx, open, fix); err != nil {
				return r, err
			}
			continue
		}
		if err := r.judge(ctx, open, fix.closing(open, r.bar), true); err != nil {
			return r, err
		}
		// The fixer disputes what a verifier has already upheld: that is for a person.
		if !slices.ContainsFunc(blocking, func(f Finding) bool { return !f.Confirmed }) {
			return r, nil
		}
		if err := r.verify(ctx); err != nil {
			return r, err
		}
	}
}

var errNotLanded = errors.New("the fix did not land")

// withoutFix ends the review after a fix that did not land, or only in part.
func (r *round) withoutFix(ctx context.Context, findings []Finding, fix fixed, failure error) (_ *round, err error) {
	failure, fix.claims = fmt.Errorf("%w: %w", errNotLanded, failure), nil
	problem := ralph.ProblemOf("", failure)
	if problem.Result != event.NeedsFixes || problem.AtStart {
		r.at.Head = fix.head // The report names what the branch holds, with the findings that are still to be judged.
		return r, failure
	}
	// Only the fix is at fault, so the verdict rests on what the branch holds.
	if fix.head != r.at.Head {
		r, err = r.refocus(ctx, findings, fix)
	} else {
		err = r.judge(ctx, nil, nil, true)
	}
	if err == nil {
		err = r.verify(ctx)
	}
	if err == nil {
		findings, err = r.findings()
	}
	if err != nil || slices.ContainsFunc(findings, func(f Finding) bool { return f.Blocks(r.bar) }) {
		return r, cmp.Or(err, failure)
	}
	r.engine.Emit.Warnf("No finding blocks, although %v", failure)
	return r, nil
}

// fixed is what the fixer's turn came to.
type fixed struct {
	head string
	// landed counts the fixer's commits.
	landed int
	claims map[string]resolution
}

// closing returns the fixer's claims that close a finding: none that blocks, and no fix without a commit.
func (f fixed) closing(findings []Finding, bar Severity) map[string]resolution {
	closed := map[string]resolution{}
	for _, finding := range findings {
		if claim := f.claims[finding.ID]; !finding.Blocks(bar) && (claim.Status == Rejected || claim.Status == Fixed && f.landed > 0) {
			closed[finding.ID] = claim
		}
	}
	return closed
}

// fix has the fixer work on the findings, unless an earlier run has its work, and lands the result.
func (r *round) fix(ctx context.Context, findings []Finding) (fixed, error) {
	e, result := r.engine, fixed{head: r.at.Head, claims: map[string]resolution{}}
	lander, err := r.lander(ctx)
	if err != nil {
		return result, err
	}
	job := &ralph.Job{
		Plan: r.request.Plan, Title: "Address review findings", Shelf: r.shelf(),
		Brief: "It fixes these review findings:\n" + titles(findings),
	}
	work, inherited, err := e.Shelved(job.Shelf)
	var draft ralph.Draft
	if inherited {
		for _, id := range claimedBy(work) {
			result.claims[id] = resolution{ID: id, Status: Fixed}
		}
	} else if err == nil {
		work, draft, err = r.callFixer(ctx, lander, job, findings, &result)
	}
	if errors.Is(err, ralph.ErrNothingChanged) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	if work, result.landed, err = lander.LandSteps(ctx, job, draft, work); err == nil {
		_, err = lander.Land(ctx, job, work)
	}
	if _, rejected := errors.AsType[*ralph.Rejection](err); rejected && inherited && job.Repairs > 0 || errors.Is(err, ralph.ErrUnresolved) {
		err = cmp.Or(e.GiveUp(ctx, job.Shelf), err)
	}
	if err == nil {
		result.landed++
		err = e.Unshelve(ctx, job.Shelf)
	}
	if result.landed > 0 {
		tip, tipErr := lander.Tip()
		result.head, err = cmp.Or(tip, result.head), cmp.Or(err, tipErr)
	}
	return result, err
}

func (r *round) callFixer(ctx context.Context, lander *ralph.Lander, job *ralph.Job, findings []Finding, result *fixed) (work gitx.Commit, draft ralph.Draft, err error) {
	values, listed := r.brief(ctx, findings)
	values.Plan, values.Checks = r.planText(), lander.Checks()
	request := agent.Request{Role: agent.Fix, Plan: r.request.Plan, Findings: listed, Prompt: prompt.Render(r.engine.Prompts, embedded, agent.Fix, values)}
	work, err = lander.Edit(ctx, job, ralph.Edit{
		Start: r.at.Head, Base: r.at.Head,
		Call: func(w *workspace.Workspace) (answer agent.Answer, err error) {
			result.claims, answer, err = agent.Ask(ctx, r.engine.Agents, w, request, func(text string) (map[string]resolution, error) {
				if agent.ReadSummary(text).Blocked != "" {
					return nil, nil
				}
				return readResolutions(text, findings)
			})
			return answer, err
		},
		Keep: func(ctx context.Context, made ralph.Draft) (gitx.Commit, error) {
			if draft = made; len(draft.Changes) == 0 {
				return gitx.Commit{}, ralph.ErrNothingChanged
			}
			if base, _ := r.engine.Repo.TreeOf(r.at.Base); base == draft.Tree {
				return gitx.Commit{}, &ralph.Rejection{Reason: "it undoes the whole change, which is for a person to decide"}
			}
			var ids []string
			for _, finding := range where(findings, func(f Finding) bool { return result.claims[f.ID].Status == Fixed }) {
				ids = append(ids, finding.ID)
			}
			job.Trailers = []ralph.Trailer{
				{Name: ralph.PlanTrailer, Value: r.request.Plan},
				{Name: ralph.FixTrailer, Value: cmp.Or(strings.Join(ids[:min(len(ids), perCall)], " "), "review")},
			}
			return lander.Fold(ctx, job, draft)
		},
	})
	return work, draft, err
}
