package ralph

import (
	"context"
	"errors"
	"slices"

	"git-dex/gitx"
	"git-dex/ralph/plan"
)

func planBranch(name string) string { return "dex/" + name }

// OwnBranch is the branch that is named after the plan.
func (s *Stored) OwnBranch() string { return planBranch(s.Name) }

// target is the branch that a plan builds on, and how far it has come there.
type target struct {
	branch string
	// tip is where the work starts, and existing where the branch is now, if anywhere.
	tip, existing string
	// switches is set if the checkout is to move to the branch.
	switches bool
	// named is set if the user asked for this branch.
	named bool
	trunk gitx.Trunk
	progress
}

// targetOf picks a plan's branch, and reads its progress there.
func (e *Engine) targetOf(ctx context.Context, s *Stored, branch string) (target, error) {
	t, err := e.branchFor(ctx, s.Name, branch)
	if err == nil {
		t.progress, err = e.progress(ctx, s, t.tip)
	}
	if err == nil && t.switches && t.existing == "" && len(t.done) < len(s.Groups) {
		return e.followWork(ctx, s, t)
	}
	return t, err
}

// followWork turns from a branch that is yet to be made to the one where the plan has come furthest, if there is one.
func (e *Engine) followWork(ctx context.Context, s *Stored, fresh target) (target, error) {
	view, err := e.Ledger.View()
	if err != nil || !slices.ContainsFunc(s.Groups, func(group plan.Group) bool { return e.everLanded(view, s.Name, group.Key) }) {
		return fresh, err
	}
	// The newest of the plan's commits may be a lone copy, such as a backport.
	best, searched := fresh, []string{s.Floor, fresh.tip, gitx.BranchRef(fresh.trunk.Branch)}
	for len(best.done) < len(s.Groups) {
		branch, err := e.Repo.BranchWith(ctx, PlanTrailer+": "+s.Name, searched...)
		if err != nil || branch == "" {
			return best, err
		}
		t, err := e.targetOf(ctx, s, branch)
		if err != nil {
			return best, err
		}
		if t.switches = true; len(t.done) > len(best.done) {
			best = t
		}
		searched = append(searched, gitx.BranchRef(branch))
	}
	return best, nil
}

// branchFor picks the branch: the one asked for, else the current one, else, on the default branch or none, the work's own.
func (e *Engine) branchFor(ctx context.Context, name, branch string) (t target, err error) {
	if t.tip, err = e.head(); err != nil {
		return t, err
	}
	if t.trunk, err = e.Repo.Trunk(ctx); err != nil {
		return t, err
	}
	if t.branch, t.named = branch, branch != ""; t.named {
		err = e.Repo.CheckBranchName(ctx, branch)
	} else if t.branch, err = e.Repo.CurrentBranch(ctx); t.branch == "" || t.branch == t.trunk.Branch {
		t.branch, t.switches = planBranch(name), true
	}
	if err != nil {
		return t, err
	}
	t.existing, err = e.Repo.Resolve(gitx.BranchRef(t.branch))
	if err != nil && !errors.Is(err, gitx.ErrNotFound) {
		return t, err
	}
	if t.existing != "" {
		// The plan's own branch catches up with HEAD once it has been merged.
		merged := false
		if t.switches {
			if merged, err = e.Repo.IsAncestor(ctx, t.existing, t.tip); err != nil {
				return t, err
			}
		}
		if !merged {
			t.tip = t.existing
		}
	}
	return t, nil
}

// enter makes the branch, and checks it out if it should be.
func (e *Engine) enter(ctx context.Context, t target) error {
	var err error
	if t.existing == "" {
		err = e.Repo.SwapRef(ctx, gitx.BranchRef(t.branch), "", t.tip, "git-dex: start")
		if _, refused := errors.AsType[*gitx.Error](err); refused {
			return gitx.Usagef("cannot make the branch %s (%w); name another with --branch", t.branch, err)
		}
	} else if t.existing != t.tip {
		err = e.Repo.FastForward(ctx, t.branch, t.existing, t.tip)
	}
	if err != nil || !t.switches {
		return err
	}
	if err := e.Repo.Switch(ctx, t.branch); err != nil {
		e.Emit.Warnf("Building on %s without checking it out (%v)", t.branch, err)
		return nil
	}
	e.Emit.Notef("Switched to the branch %s", t.branch)
	return nil
}

// reviewBase is where the plan's commits start, or past that where the branch leaves the default one.
func (e *Engine) reviewBase(ctx context.Context, t target, tip string) (string, error) {
	start := t.tip
	if len(t.commits) > 0 && len(t.commits[0].Parents) > 0 {
		start = t.commits[0].Parents[0]
	}
	if t.branch == t.trunk.Branch {
		return start, nil
	}
	fork, err := e.forkPoint(ctx, tip)
	if err != nil || fork == "" {
		return start, err
	}
	if later, err := e.Repo.IsAncestor(ctx, start, fork); err != nil || !later {
		return start, err
	}
	return fork, nil
}
