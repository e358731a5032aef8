package ralph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
	"git-dex/ralph/workspace"
)

const (
	// loopTrailer identifies the request, and roundTrailer one round of one run.
	loopTrailer  = "Dex-Loop"
	roundTrailer = "Dex-Round"
	// maxIdleRounds is how many rounds in a row may come to nothing. One can be a fluke.
	maxIdleRounds = 2
)

// errNothingLeft is an agent that changed nothing and said that this is right.
var errNothingLeft = errors.New("nothing is left to do")

// LoopRequest is a request to send to one fresh agent after another.
type LoopRequest struct {
	Request string
	// Typed is the request as the command line gave it.
	Typed  string
	Rounds int
	// Branch, if set, is built on in place of the usual one, and the checkout is left alone.
	Branch  string
	Lenient Leniency
}

// Looped is how a loop ended.
type Looped struct {
	Branch string
	// Landed counts the rounds that made a commit, and Left those that a problem cut off.
	Landed, Left int
	Problems     []Problem
	Tolerated    []string
}

// loop is a LoopRequest at work.
type loop struct {
	LoopRequest
	engine *Engine
	lander *Lander
	// id is the same whenever the request's words are: the command that resumes is printed on one line.
	id    string
	shelf Shelf
	// floor is where the branch leaves the default one.
	floor string
}

// Loop runs the rounds, and lands each one's changes as a checked commit.
func (e *Engine) Loop(ctx context.Context, request LoopRequest) (Looped, error) {
	l := &loop{LoopRequest: request, engine: e, id: ledger.Digest(strings.Fields(request.Request)...)[:12]}
	if err := l.start(ctx); err != nil {
		return Looped{}, err
	}
	looped := Looped{Branch: l.lander.branch}
	err := l.goRound(ctx, &looped)
	// That nothing was left to do holds only if the checks pass as things are.
	startErr := l.lander.baseline.wait(ctx)
	switch {
	case ctx.Err() != nil:
		looped.Problems = []Problem{ProblemOf("", context.Cause(ctx))}
	case startErr != nil:
		looped.Problems = []Problem{ProblemOf("", startErr)}
	case err != nil:
		looped.Problems = []Problem{l.explain(err)}
	}
	looped.Tolerated = l.lander.Tolerated()
	if len(looped.Problems) == 0 {
		return looped, e.setMemo(roundsMemo, looped.Branch, "")
	}
	return looped, nil
}

func (l *loop) start(ctx context.Context) error {
	e := l.engine
	name, err := l.name()
	if err != nil {
		return err
	}
	t, err := e.branchFor(ctx, name, l.Branch)
	if err != nil {
		return err
	}
	if err := e.Hold(ctx, t.branch); err != nil {
		return err
	}
	if now, _ := e.Repo.Resolve(gitx.BranchRef(t.branch)); now != t.existing {
		return l.start(ctx)
	}
	if err := e.Begin(ctx, "", t.branch); err != nil {
		return err
	}
	e.log.rounds.Store(true)
	if err := l.recordRequest(ctx); err != nil {
		return err
	}
	if t.switches {
		if err := e.setMemo(loopMemo, name, l.id); err != nil {
			return err
		}
	}
	if err := e.enter(ctx, t); err != nil {
		return err
	}
	if l.floor, err = e.forkPoint(ctx, t.tip); err != nil {
		return err
	}
	l.shelf = Shelf("loop/" + ledger.Digest(l.id, t.branch)[:12])
	l.lander, err = e.NewLander(ctx, LanderRequest{Branch: t.branch, Lenient: l.Lenient})
	return err
}

// recordRequest puts the request on the ledger, once, under the id that its commits carry.
func (l *loop) recordRequest(ctx context.Context) error {
	view, err := l.engine.Ledger.View()
	if err != nil {
		return err
	}
	dir := "loops/" + l.id
	if records, err := view.List(dir); err != nil || len(records) > 0 {
		return err
	}
	return l.engine.Ledger.Append(ctx, "Request of the loop "+l.id, ledger.Text(dir+"/"+ledger.Stamp()+"-request.md", l.Request))
}

// name is for the loop's own branch. It avoids those of plans, and of other requests that start alike.
func (l *loop) name() (string, error) {
	e := l.engine
	plans, err := e.PlanNames()
	return firstFreeName(l.Request, func(name string) bool {
		_, missing := e.Repo.Resolve(gitx.BranchRef(planBranch(name)))
		return slices.Contains(plans, name) || missing == nil && e.memo(loopMemo, name) != l.id
	}), err
}

// goRound returns what keeps the loop from being a success, if anything.
func (l *loop) goRound(ctx context.Context, looped *Looped) (setback error) {
	e := l.engine
	for round, idle := 1, 0; round <= l.Rounds; round++ {
		looped.Left = l.Rounds - round + 1
		if err := l.noteRoundsLeft(looped.Left); err != nil {
			return err
		}
		err := l.round(ctx, round, setback)
		switch setback = err; {
		case err == nil:
			looped.Landed, idle = looped.Landed+1, 0
		case errors.Is(err, errNothingLeft):
			return nil
		case !isFruitless(err):
			return err
		default:
			if err := e.GiveUp(ctx, l.shelf); err != nil {
				return err
			}
			idle++
		}
		if idle == maxIdleRounds && round < l.Rounds {
			e.Emit.Notef("Stopped after round %d of %d, since %d rounds in a row landed nothing", round, l.Rounds, idle)
			break
		}
	}
	if errors.Is(setback, ErrNothingChanged) && looped.Landed > 0 {
		return nil
	}
	return setback
}

// isFruitless reports whether a fresh agent may do better.
func isFruitless(err error) bool {
	return errors.Is(err, ErrNothingChanged) || errors.Is(err, ErrUnresolved) || errors.Is(err, errUnusable)
}

// round lands one commit, and tells how that went.
func (l *loop) round(ctx context.Context, round int, setback error) error {
	e, id := l.engine, strconv.Itoa(round)
	subject, _, _ := strings.Cut(l.Request, "\n")
	job := &Job{
		Task: id, Title: strings.TrimLeft(subject, "# "), Brief: prompt.Clip(l.Request, 20<<10), Shelf: l.shelf,
		Trailers: []Trailer{{loopTrailer, l.id}, {roundTrailer, ShortRunID(e.RunID()) + "/" + id}},
	}
	announce := func(state event.State, commit, why string) {
		status := groupStatus(plan.Group{ID: id, Title: fmt.Sprintf("Round %d of %d", round, l.Rounds)}, state)
		status.Commit = commit
		e.Emit(event.Event{Kind: event.GroupChanged, Task: id, Group: &status, Text: why})
	}
	announce(event.Running, "", "")
	commit, err := l.landRound(ctx, job, setback)
	blocked, isBlocked := errors.AsType[*BlockedError](err)
	switch {
	case err == nil:
		announce(event.Done, commit.ID, "")
		return e.Unshelve(ctx, l.shelf)
	case errors.Is(err, errNothingLeft), errors.Is(err, ErrNothingChanged):
		announce(event.Done, "", err.Error())
	case isBlocked:
		announce(event.Blocked, "", blocked.Reason)
	case isFruitless(err):
		announce(event.Failed, "", err.Error())
	case ctx.Err() == nil:
		announce(event.Failed, "", "")
	}
	return err
}

// landRound lands what an earlier run finished, if there is any, in place of calling an agent.
func (l *loop) landRound(ctx context.Context, job *Job, setback error) (gitx.Commit, error) {
	e := l.engine
	tip, err := l.lander.Tip()
	if err != nil {
		return gitx.Commit{}, err
	}
	earlier, err := e.Repo.Log(ctx, gitx.LogRequest{Tip: tip, Not: []string{l.floor}, Containing: loopTrailer + ": " + l.id})
	if err != nil {
		return gitx.Commit{}, err
	}
	work, inherited, err := e.Shelved(l.shelf)
	if err != nil {
		return work, err
	}
	if !inherited {
		if work, err = l.attempt(ctx, job, tip, earlier, setback); err != nil {
			return work, err
		}
		return l.lander.Land(ctx, job, work)
	}
	// A run may have been killed between landing its work and forgetting it.
	if at := slices.IndexFunc(earlier, func(commit gitx.Commit) bool { return isSameRound(commit, work) }); at >= 0 {
		e.Emit.Notef("A round has landed already, as %s", gitx.ShortID(earlier[at].ID))
		return earlier[at], nil
	}
	e.Emit.Notef("A round was finished earlier; landing it")
	work, err = l.lander.Land(ctx, job, work)
	// Work that a second run could not repair either is a dead end.
	if _, rejected := errors.AsType[*Rejection](err); rejected && job.Repairs > 0 && !l.lander.isHalt(err) {
		if err := e.GiveUp(ctx, l.shelf); err != nil {
			return work, err
		}
		return l.landRound(ctx, job, err)
	}
	return work, err
}

func isSameRound(landed, work gitx.Commit) bool {
	return slices.ContainsFunc(Trailers(work.Message, roundTrailer), func(round string) bool {
		return slices.Contains(Trailers(landed.Message, roundTrailer), round)
	})
}

type barePrompt struct {
	Request, Landed string
	Checks          []string
	// Setback says why the last round came to nothing, and Earlier is the commit that holds its work.
	Setback, Earlier string
}

func (l *loop) attempt(ctx context.Context, job *Job, tip string, earlier []gitx.Commit, setback error) (gitx.Commit, error) {
	e := l.engine
	values := barePrompt{Request: l.Request, Landed: subjects(earlier[max(0, len(earlier)-40):]), Checks: l.lander.Checks()}
	if setback != nil {
		values.Setback = setback.Error()
	}
	values.Earlier, _ = e.Repo.Resolve(l.shelf.Unfinished())
	return l.lander.Edit(ctx, job, Edit{
		Start: tip, Base: tip,
		Call: func(w *workspace.Workspace) (agent.Answer, error) {
			return l.lander.call(ctx, job, w, agent.Bare, prompt.Render(e.Prompts, prompts, agent.Bare, values))
		},
		Keep: func(ctx context.Context, draft Draft) (gitx.Commit, error) {
			if len(draft.Changes) == 0 && draft.Summary.NoChange != "" {
				return gitx.Commit{}, fmt.Errorf("%w: %s", errNothingLeft, oneLine(draft.Summary.NoChange, 500))
			}
			return l.lander.Fold(ctx, job, draft)
		},
	})
}

func (l *loop) explain(err error) Problem {
	problem := ProblemOf("", err)
	problem.Text = strings.TrimSuffix(problem.Text, ".")
	if _, obstructed := errors.AsType[*gitx.ObstructedError](err); obstructed {
		problem.Text += ". Commit or stash what is in the way; the next loop lands the work with no agent call"
	} else if errors.Is(err, ErrNothingChanged) {
		problem.Text += ", and did not say that nothing needs changing. Say more exactly what is wanted"
	}
	if ref := l.engine.keptAt(l.shelf); ref != "" {
		problem.Text += ". The round's work is at " + ref
	}
	return problem
}
