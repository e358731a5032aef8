// Package finalize readies a branch for merging: it squashes, rebases and rechecks it
// away from the checkout, and moves the branch only when all of that has worked.
package finalize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Request asks for a branch to be finalized.
type Request struct {
	// Branch is the current one if empty.
	Branch string
	Squash Squash
	// Each checks every commit, not only the last.
	Each, Push, DryRun bool
	// Reviewers picks, by name, who reads what an agent writes.
	Reviewers []string
	Lenient   ralph.Leniency
}

// Report is what became of the branch.
type Report struct {
	Branch   string `json:"branch"`
	BaseName string `json:"baseName"`
	Base     string `json:"base"`
	// Old and New are the branch's tip before and after. New is empty unless the branch is final.
	Old    string         `json:"old"`
	New    string         `json:"new,omitempty"`
	Squash Squash         `json:"squash"`
	DryRun bool           `json:"dryRun,omitempty"`
	Before []event.Commit `json:"before"`
	After  []event.Commit `json:"after"`
	// Upstream lists the commits whose changes the base has already.
	Upstream []event.Commit `json:"upstream,omitempty"`
	// Conflict is the first one that a dry run met. Commits from there on are listed as they are before the rebase.
	Conflict *Conflict      `json:"conflict,omitempty"`
	Checks   []check.Result `json:"checks,omitempty"`
	// Tolerated lists checks that fail on the base too, and gated nothing.
	Tolerated []string `json:"tolerated,omitempty"`
	// Review is set if an agent resolved or repaired something.
	Review *review.Report `json:"review,omitempty"`
	// Attempt is the ref that holds an attempt that failed.
	Attempt string `json:"attempt,omitempty"`
	Pushed  string `json:"pushed,omitempty"`
}

// Conflict is a commit that does not apply to the base.
type Conflict struct {
	Commit event.Commit `json:"commit"`
	Paths  []string     `json:"paths"`
}

// attempt is one try at finalizing a branch.
type attempt struct {
	Request
	engine *ralph.Engine
	repo   *gitx.Repo
	report *Report
	lander *ralph.Lander
	base   base
	// fork is where the branch leaves the base.
	fork       string
	original   []gitx.Commit
	planChecks []string
	// presentable holds the commits that may go on the branch as they are: its own, and those made for it.
	presentable map[string]bool
	// reached is the newest commit of the new history.
	reached string
	// agentWrote says that the new history holds something that a review must read.
	agentWrote bool
	// bridged says that commits were changed to get past a conflict that did not last.
	bridged bool
}

// Check refuses a request that no branch could meet, before anything is paid for.
func (r Request) Check(e *ralph.Engine) error {
	if !slices.Contains([]Squash{SquashFold, SquashAll, SquashNone}, r.Squash) {
		return gitx.Usagef("--squash is %q, but it must be fold, all or none", r.Squash)
	}
	if _, found := e.Repo.PushTarget(r.Branch); r.Push && !found {
		return gitx.Usagef("there is no remote to push to; add one with `git remote add origin URL`, or leave out --push")
	}
	_, err := review.Reviewers(e, r.Reviewers)
	return err
}

// Finalize returns a report, also with an error, once it knows the branch and its base.
func Finalize(ctx context.Context, e *ralph.Engine, request Request) (*Report, error) {
	a := &attempt{Request: request, engine: e, repo: e.Repo, presentable: map[string]bool{}}
	if err := a.open(ctx); err != nil {
		return nil, err
	}
	var leased lease
	var err error
	if a.Push {
		if leased, err = a.takeLease(ctx); err != nil {
			return nil, err
		}
	}
	if a.DryRun {
		commits, err := a.rewrite(ctx)
		a.report.After = listed(commits)
		return a.report, err
	}
	if err := a.finalize(ctx); err != nil {
		return a.report, errors.Join(err, a.keep(context.WithoutCancel(ctx)))
	}
	if a.Push {
		err = a.push(ctx, leased)
	}
	return a.report, err
}

// open finds the branch and its base, and refuses what cannot be finalized.
func (a *attempt) open(ctx context.Context) (err error) {
	if err := a.engine.CanBuild(ctx); err != nil {
		return err
	}
	if a.Branch == "" {
		if a.Branch, err = a.repo.CurrentBranch(ctx); err != nil {
			return err
		}
	}
	if a.Branch == "" {
		return gitx.Usagef("HEAD is detached, so there is no branch to finalize; finish any rebase, or make a branch with `git switch -c NAME`")
	}
	if _, err := a.repo.Resolve(gitx.BranchRef(a.Branch)); err != nil || a.repo.CheckBranchName(ctx, a.Branch) != nil {
		return gitx.Usagef("%q is not a branch here; `git branch` lists them", a.Branch)
	}
	if err := a.Check(a.engine); err != nil {
		return err
	}
	if a.base, err = findBase(ctx, a.engine, a.Branch); err != nil {
		return err
	}
	if !a.DryRun {
		if err := a.engine.Hold(ctx, a.Branch); err != nil {
			return err
		}
	}
	tip, err := a.repo.Resolve(gitx.BranchRef(a.Branch))
	if err != nil {
		return err
	}
	if a.fork, err = a.forkPoint(ctx, tip); err != nil {
		return err
	}
	a.original, err = a.repo.Log(ctx, gitx.LogRequest{Tip: tip, Not: []string{a.base.id}})
	for _, commit := range a.original {
		a.presentable[commit.ID] = true
	}
	a.report = &Report{Branch: a.Branch, BaseName: a.base.name, Base: a.base.id, Old: tip, Squash: a.Squash, DryRun: a.DryRun, Before: listed(a.original), After: listed(nil)}
	return err
}

func (a *attempt) finalize(ctx context.Context) (err error) {
	if a.planChecks, err = a.readPlanChecks(); err != nil {
		return err
	}
	if err := a.engine.Begin(ctx, "", a.Branch); err != nil {
		return err
	}
	if a.lander, err = a.engine.NewLander(ctx, ralph.LanderRequest{Branch: a.Branch, Checks: a.planChecks, SkipStart: true}); err != nil {
		return err
	}
	commits, err := a.rewrite(ctx)
	if err != nil {
		return err
	}
	if err := a.engine.VerifyRules(ctx, tipOf(commits, a.base.id)); err != nil {
		return err
	}
	if commits, err = a.recheck(ctx, commits); err != nil {
		return err
	}
	a.reached, a.report.After = tipOf(commits, a.base.id), listed(commits)
	if a.agentWrote {
		if err := a.review(ctx); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := a.engine.VerifyRules(ctx, a.reached); err != nil {
		return err
	}
	return a.move(context.WithoutCancel(ctx))
}

// review reads the whole branch, which costs only the difference from an earlier review, and counts for the push.
func (a *attempt) review(ctx context.Context) error {
	reviewers, err := review.Reviewers(a.engine, a.Reviewers)
	if err = cmp.Or(err, a.keep(ctx)); err != nil {
		return err
	}
	at := review.Range{Branch: a.Branch, Base: a.base.id, Head: a.reached, BaseName: a.base.name}
	report, err := review.Review(ctx, a.engine, review.Request{Range: at, Reviewers: reviewers})
	if err != nil {
		return err
	}
	if a.report.Review = &report; len(report.Problems) > 0 {
		return errors.New("what the agent wrote has not been reviewed, so it does not count yet")
	} else if report.Empty {
		// Undoing the work would pass any check. The next try starts afresh.
		return errors.Join(&ralph.Rejection{Reason: "the agent undid the whole branch, which is for a person to decide"}, a.forget(ctx))
	} else if report.Result != event.Complete {
		return &ralph.Rejection{Reason: "the rebased branch has blocking findings. Dismiss them and finalize again, or take the attempt as it is\n" +
			"with `git reset --keep " + gitx.ShortID(a.reached) + "` on " + a.Branch + ", and mend it with `git dex review --fix`"}
	}
	return nil
}

func (a *attempt) move(ctx context.Context) error {
	old := a.report.Old
	if a.reached != old {
		if err := a.engine.MarkForUndo(ctx, "finalize", a.Branch, old, a.reached); err != nil {
			return err
		}
		err := a.repo.MoveBranch(ctx, a.Branch, old, a.reached)
		if errors.Is(err, gitx.ErrMoved) {
			return fmt.Errorf("%s was changed meanwhile; run `git dex finalize` again", a.Branch)
		} else if _, obstructed := errors.AsType[*gitx.ObstructedError](err); obstructed {
			return fmt.Errorf("%w; commit that work or put it aside (`git stash --all`), and finalize again", err)
		} else if err != nil {
			return err
		}
		if !a.repo.Signs() && slices.ContainsFunc(a.original, func(commit gitx.Commit) bool { return a.repo.IsSigned(commit.ID) }) {
			a.engine.Emit.Warnf("Rewritten commits lost their signatures, since commit.gpgSign is off; to sign them, set it, run `git dex undo` and finalize again")
		}
	}
	a.report.New, a.report.Attempt = a.reached, ""
	return a.forget(ctx)
}

// slot is the branch as one part of a ref's name, so that the refs of a and a/b can both exist.
func (a *attempt) slot() string { return url.PathEscape(a.Branch) }

func (a *attempt) ref() string { return ralph.AttemptRefs + a.slot() }

// keep pins the new history. It comes before each slow step, so that a kill leaves it too.
func (a *attempt) keep(ctx context.Context) error {
	if a.reached == "" || a.reached == a.report.Old || a.report.New != "" {
		return nil
	}
	a.report.Attempt = a.ref()
	return a.repo.SetRef(ctx, a.ref(), a.reached)
}

// shelf is where an agent's work waits for the next try.
func (a *attempt) shelf(key string) ralph.Shelf {
	return ralph.Shelf("finalize/" + a.slot() + "/" + key)
}

// forget drops what was kept for another try.
func (a *attempt) forget(ctx context.Context) error {
	refs, err := a.repo.Refs(ctx, a.ref(), a.shelf("").Finished(), a.shelf("").Unfinished())
	if len(refs) == 0 {
		return err
	}
	var names []string
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return a.repo.DeleteRefs(ctx, names...)
}

func tipOf(commits []gitx.Commit, otherwise string) string {
	if len(commits) == 0 {
		return otherwise
	}
	return commits[len(commits)-1].ID
}

func listed(commits []gitx.Commit) []event.Commit {
	list := []event.Commit{}
	for _, commit := range commits {
		list = append(list, event.Commit{ID: commit.ID, Subject: commit.Subject()})
	}
	return list
}
