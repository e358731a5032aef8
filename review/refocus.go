package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"git-dex/ralph"
)

// refocus reviews the fix alone, beside a verifier that looks for the blocking findings again.
func (r *round) refocus(ctx context.Context, findings []Finding, fix fixed) (*round, error) {
	at := r.at
	at.Head = fix.head
	next, err := r.open(ctx, at)
	if err != nil {
		r.at = at
		return r, err
	}
	if next.subject.isEmpty() {
		return next, errors.New("the fixes have undone the whole change; look at them with `git log -p`")
	}
	r.engine.Emit.Notef("Reviewing the fix")
	follow(r.engine.Repo, at.Head, findings)
	blocking := where(findings, func(f Finding) bool { return f.Blocks(r.bar) })
	for i := range blocking {
		blocking[i].Confirmed, blocking[i].Reason = false, ""
	}
	var verdicts map[string]resolution
	var verifyErr error
	var verifier sync.WaitGroup
	verifier.Go(func() { verdicts, verifyErr = next.refute(ctx, blocking) })
	err = next.gatherFocused(ctx, r, fix)
	verifier.Wait()

	resolutions := fix.closing(findings, r.bar)
	for id, verdict := range verdicts {
		if verdict.Status != Open && fix.claims[id].Status != Rejected {
			verdict.Status = Fixed
		}
		resolutions[id] = verdict
	}
	commit, _ := r.engine.Repo.ReadCommit(fix.head) // Only the scores need it.
	for id, judged := range resolutions {
		if judged.Status == Fixed {
			judged.Fixer = ralph.AuthorOf(commit)
			resolutions[id] = judged
		}
	}
	// The verdicts are stored even if a reviewer failed: they are paid for.
	return next, cmp.Or(next.judge(ctx, findings, resolutions, true), err, verifyErr)
}

// gatherFocused has two reviewers read the fix. Once they have, it counts as read for the others.
func (r *round) gatherFocused(ctx context.Context, before *round, fix fixed) error {
	if len(r.subject.commits) != len(before.subject.commits)+fix.landed {
		return r.gather(ctx, false) // The user has committed too, and that gets the full review.
	}
	earlier := []ancestor{{relative{memory: before.memory, kin: true}, differenceFrom(before.subject.content, r.subject.content)}}
	var focused, others []assignment
	for _, reviewer := range r.reviewers {
		if r.memory.has(reviewer) {
			continue
		}
		if a := r.assign(reviewer, earlier, false); reviewer.last || slices.Contains(builtIn[:2], reviewer.Name) && len(reviewer.Paths) == 0 {
			focused = append(focused, a)
		} else {
			others = append(others, a)
		}
	}
	if len(focused) == 0 {
		return r.consult(ctx, others)
	}
	if err := r.consult(ctx, focused); err != nil {
		return err
	}
	for i := range others {
		others[i].difference = difference{}
	}
	return r.consult(ctx, others)
}
