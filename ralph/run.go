package ralph

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
)

// RunRequest says how to run a plan.
type RunRequest struct {
	Plan Choice
	// Branch, if set, is built on in place of the usual one, and the checkout is left alone.
	Branch  string
	Lenient Leniency
	// Readers is how many read-only calls will follow at once, so that their workspaces can be ready.
	Readers int
}

// Built is the state of a plan after a run.
type Built struct {
	Branch string
	// Base is where the plan's commits start.
	Base     string
	Groups   []event.Group
	Problems []Problem
	// Lander lands further commits under the same checks. It is nil if the plan was already merged.
	Lander *Lander
}

// run is a plan being built.
type run struct {
	engine    *Engine
	plan      *Stored
	target    target
	lander    *Lander
	foresight *foresight
	// local is set if the plan's file was read here, and not only named by the ledger.
	local bool
	// edited says whether that file has uncommitted edits.
	edited     bool
	editedOnce sync.Once
	lineage    lineage

	mu sync.Mutex
	// landed lists the plan's commits so far, for the next agents.
	landed []gitx.Commit
}

// CanBuild checks all that building needs, before any call is paid for.
func (e *Engine) CanBuild(ctx context.Context, roles ...agent.Role) error {
	if _, err := e.Repo.Head(); err != nil {
		return err
	}
	if e.boxes == nil && e.options.batch == nil {
		// The probe is the slowest step before the first call.
		e.background.Go(func() { _, _ = e.Sandbox() })
	}
	if err := e.Repo.CheckIdentity(ctx); err != nil {
		return err
	}
	return e.Need(roles...)
}

// assignedMemo is by a group's key and agent.
const assignedMemo memoKind = "assigned"

// CanRun checks that every group's agent can be called. An agent that was
// chosen for one command, as for a debate, stays chosen for the groups that it got then.
func (e *Engine) CanRun(p *plan.Plan) error {
	checked := map[string]bool{}
	var chosenNow []string
	for _, group := range p.Groups {
		if group.Ticked || group.Agent == "" {
			continue
		}
		assignment := group.Key + "\n" + group.Agent
		if e.memo(assignedMemo, assignment) != "" {
			e.Agents.Allow(group.Agent)
		} else if e.Agents.Allowed(group.Agent) && !e.options.DryRun {
			chosenNow = append(chosenNow, assignment)
		}
		if !checked[group.Agent] {
			checked[group.Agent] = true
			if err := e.NeedAgent(agent.Task, group.Agent); err != nil {
				return gitx.Usagef("task %s names its agent: %w", group.ID, err)
			}
		}
	}
	for _, assignment := range chosenNow {
		if err := e.setMemo(assignedMemo, assignment, "yes"); err != nil {
			return err
		}
	}
	return nil
}

// start takes the plan's branch, and reads its progress once nobody else can change it.
// It calls begun as soon as there are workspaces, and not at all for a plan that was merged.
func (e *Engine) start(ctx context.Context, request RunRequest, begun func(*run)) (*run, error) {
	stored := request.Plan.Stored
	t, err := e.targetOf(ctx, stored, request.Branch)
	if err != nil {
		return nil, err
	}
	r := &run{engine: e, plan: stored, target: t, local: request.Plan.read}
	if head, _ := e.Repo.Head(); t.switches && t.tip == head && len(t.done) == len(stored.Groups) {
		return r, nil
	}
	if err := e.Hold(ctx, t.branch); err != nil {
		return nil, err
	}
	if now, _ := e.Repo.Resolve(gitx.BranchRef(t.branch)); now != t.existing {
		return e.start(ctx, request, begun)
	}
	if err := e.Begin(ctx, stored.Name, t.branch); err != nil {
		return nil, err
	}
	begun(r)
	if err := e.record(ctx, request.Plan); err != nil {
		return nil, err
	}
	if err := e.enter(ctx, t); err != nil {
		return nil, err
	}
	r.landed = t.commits
	r.lander, err = e.NewLander(ctx, LanderRequest{Branch: t.branch, Checks: stored.Checks, Lenient: request.Lenient})
	return r, err
}

// Run builds a plan's open groups. The plan must be approved.
func (e *Engine) Run(ctx context.Context, request RunRequest) (Built, error) {
	r, err := e.start(ctx, request, func(r *run) {
		r.foresight = e.newForesight(r.plan, r.target, request.Readers)
		r.foresight.begin()
	})
	if err != nil {
		return Built{}, err
	}
	built := Built{Branch: r.target.branch, Lander: r.lander}
	var stale []Shelf
	for _, group := range r.plan.Groups {
		status := groupStatus(group, event.Open)
		if r.target.isDone(group.ID) {
			status.State, status.Commit = event.Done, r.target.done[group.ID]
			if !r.catchUp(group, status) {
				stale = append(stale, groupShelf(r.plan.Name, group))
			}
		}
		built.Groups = append(built.Groups, status)
		r.announce(status, "")
	}
	if r.lander == nil {
		e.Emit.Notef("Every group of %s is done", r.plan.Name)
		return built, nil
	}
	ended := r.schedule(ctx)
	if err := r.lander.baseline.wait(ctx); err != nil {
		built.Problems = append(built.Problems, ProblemOf("", err))
	}
	for i, status := range built.Groups {
		if end, ran := ended[status.ID]; ran {
			built.Groups[i] = end.status
			built.Problems = append(built.Problems, end.problems...)
		}
	}
	if ctx.Err() != nil {
		built.Problems = []Problem{ProblemOf("", context.Cause(ctx))}
		return built, nil //nolint:nilerr // The interruption is the run's one problem.
	}
	built.Problems = distinct(built.Problems)
	if err := e.Unshelve(ctx, stale...); err != nil {
		return built, err
	}
	tip, err := r.lander.Tip()
	if err == nil {
		err = r.recount(ctx, &built, tip)
	}
	if len(built.Problems) > 0 {
		return built, nil
	} else if err != nil {
		return built, err
	}
	built.Base, err = e.reviewBase(ctx, r.target, tip)
	return built, err
}

func (r *run) announce(status event.Group, why string) {
	r.engine.Emit(event.Event{Kind: event.GroupChanged, Task: status.ID, Group: &status, Text: why})
}

// ending is how a group's turn ended.
type ending struct {
	status   event.Group
	problems []Problem
	// halts is set if no other group can get further either.
	halts bool
}

// schedule starts each group the moment its dependencies have landed, longest remaining path first.
func (r *run) schedule(ctx context.Context) map[string]ending {
	lengths := r.plan.PathLengths()
	landed, ready := newFrontier(r.plan.Groups, r.target.progress)
	ended, endings := map[string]ending{}, make(chan ending)
	for running, halted := 0, false; ; running-- {
		slices.SortStableFunc(ready, func(a, b plan.Group) int { return cmp.Compare(lengths[b.ID], lengths[a.ID]) })
		for ; len(ready) > 0 && running < r.engine.Settings.Jobs && !halted && ctx.Err() == nil; running++ {
			group := ready[0]
			ready = ready[1:]
			go func() { endings <- r.build(ctx, group) }()
		}
		if running == 0 {
			return ended
		}
		end := <-endings
		ended[end.status.ID], halted = end, halted || end.halts
		if end.status.State == event.Done {
			ready = append(ready, landed.pass(end.status.ID)...)
		}
	}
}
