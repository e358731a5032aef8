package ralph

import (
	"context"
	"errors"
	"slices"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
)

// batchMemo holds, by a request, the NAME@ID of the plan that a batch made for it.
const batchMemo memoKind = "batch"

// Order is one job of a batch: a plan, or a request and the name that its plan will have.
type Order struct {
	Name string
	// Identity is the same for two orders of the same work.
	Identity string
	request  string
	choice   Choice
}

// Branch is where the order is built.
func (o Order) Branch() string { return planBranch(o.Name) }

// OrderPlan reads a plan by its file or name, and checks that it can run. The engine is one of a batch.
func (e *Engine) OrderPlan(ctx context.Context, argument string) (Order, error) {
	choice, err := e.ChoosePlan(ctx, argument)
	if err != nil {
		return Order{}, err
	}
	order := Order{Name: choice.Name, Identity: "plan " + choice.Name, choice: choice}
	if choice.record == "" {
		order.Identity = "file " + choice.Source
		if choice.Name, err = e.unclaimedName(nameForFile(choice.Source, choice.Plan)); err != nil {
			return order, err
		}
		order.Name = choice.Name
	}
	return order, e.CanRun(choice.Plan)
}

// OrderRequest finds the plan that the request has paid for already, or else picks a name for one.
func (e *Engine) OrderRequest(ctx context.Context, request string) (Order, error) {
	stored, err := e.planFor(ctx, request)
	if err == nil {
		return Order{Name: stored.Name, Identity: "plan " + stored.Name, request: request, choice: Choice{Stored: stored}}, e.CanRun(stored.Plan)
	} else if !errors.Is(err, ErrNoPlan) {
		return Order{}, err
	}
	name, err := e.unclaimedName(oneLine(request, 200))
	return Order{Name: name, Identity: "request " + request, request: request}, errors.Join(err, e.Need(agent.Plan))
}

// Claim keeps later orders from getting this one's name.
func (b *Batch) Claim(order Order) { b.named = append(b.named, order.Name) }

func (e *Engine) planFor(ctx context.Context, request string) (*Stored, error) {
	stored, err := e.LoadPlan(e.memo(batchMemo, request))
	if errors.Is(err, ErrNoPlan) {
		// The same words, said of an older commit, were a request for other work.
		var floor string
		if floor, err = e.forkPoint(ctx, e.options.batch.start); err == nil {
			digest := ledger.Digest(request)
			stored, err = e.FindPlan(func(origin Origin) bool { return origin.Request == digest && origin.Floor == floor })
		}
	}
	// --yes accepts the planner's answer unseen, and not what another clone has put in its place.
	if err == nil && !stored.Approved && !stored.drafted {
		return nil, ErrNoPlan
	}
	return stored, err
}

// unclaimedName makes a name that no plan, no branch and no other order has.
func (e *Engine) unclaimedName(text string) (name string, err error) {
	name = firstFreeName(text, func(name string) bool {
		_, noPlan := e.LoadPlan(name)
		_, noBranch := e.Repo.Resolve(gitx.BranchRef(planBranch(name)))
		if !errors.Is(noPlan, ErrNoPlan) {
			err = errors.Join(err, noPlan)
		}
		return noPlan == nil || noBranch == nil || slices.Contains(e.options.batch.named, name)
	})
	return name, err
}

// PlanOrder drafts the order's plan if it has none, and has it approved. A draft is returned even with an error.
func (e *Engine) PlanOrder(ctx context.Context, order Order, person Person) (choice Choice, err error) {
	// Held from now, the branch keeps a second batch from paying for the same plan.
	if err := e.Hold(ctx, order.Branch()); err != nil {
		return choice, err
	}
	if choice = order.choice; choice.Stored == nil {
		choice.Stored, err = e.Plan(ctx, PlanRequest{Request: order.request, Name: order.Name, Person: person, Resumes: true})
	} else {
		err = e.Approve(ctx, choice.Stored, person)
	}
	if choice.Stored != nil && order.request != "" {
		err = errors.Join(err, e.setMemo(batchMemo, order.request, choice.Name+"@"+choice.ID))
	}
	return choice, err
}

// NeedsApproval says that the order has no plan yet, or only a draft.
func (o Order) NeedsApproval() bool { return o.choice.Stored == nil || !o.choice.Approved }
