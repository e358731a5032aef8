package ralph

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
)

// PlanRequest asks for a plan.
type PlanRequest struct {
	// Request is what the user wants or, with Amend, what should change.
	Request string
	// Name names the new plan, or the one to amend.
	Name  string
	Amend bool
	// DryRun drafts a plan, and records nothing.
	DryRun bool
	// Resumes says that a run follows, so an unfinished plan for the same request is taken up again.
	Resumes bool
	// Person approves the plan. If nil, the first draft is accepted and nothing is asked.
	Person Person
	// Debate, if set, has two agents argue over the draft first.
	Debate *Debate
}

// planning is a plan being drafted.
type planning struct {
	engine  *Engine
	request PlanRequest
	// plan has no Plan until the first draft.
	plan *Stored
	// commit is what the planner explores.
	commit string
	values planPrompt
	// pending are the planner's questions that have no answer yet.
	pending []string
	// drafted is set if the plan already answers this request.
	drafted bool
	// done are the groups that have landed.
	done []plan.Group
	// turns are those of the debate under way.
	turns []recordedTurn
}

type planPrompt struct {
	Request string
	Checks  []string
	Files   string
	// Assume is set if nobody will answer questions.
	Assume bool
	// Exchanges are the questions that were answered, and the feedback on earlier drafts.
	Exchanges []string
	// Current is the text to revise; Done lists its groups that have landed.
	Current, Done, Feedback string
	// Debaters are the two agents of a debate, and Arguments their critiques.
	Debaters  []string
	Arguments []argument
	// Rival is the proposal before Current, when the two are to be drawn together.
	Rival string
}

// Plan drafts a plan and has it approved. A rejected plan is ErrRejected.
func (e *Engine) Plan(ctx context.Context, request PlanRequest) (*Stored, error) {
	var debaters []string
	var err error
	if request.Debate != nil {
		debaters, err = e.debaters(*request.Debate)
	} else {
		err = e.Need(agent.Plan)
	}
	if err != nil {
		return nil, err
	}
	p, err := e.newPlanning(ctx, request)
	if err != nil {
		return nil, err
	}
	p.values.Debaters = debaters
	if err := p.firstDraft(ctx); err != nil {
		return nil, err
	}
	if err := p.debateForApproval(ctx); err != nil || request.DryRun || p.plan.Approved {
		return p.plan, err
	}
	return p.plan, p.approve(ctx)
}

// firstDraft gets the draft that answers the request, unless there is one already.
func (p *planning) firstDraft(ctx context.Context) error {
	debates := p.request.Debate != nil
	if p.drafted {
		if debates && !p.plan.Approved {
			return p.resumeDebate(ctx)
		}
		return nil
	}
	if err := p.save(ctx, "Request", ledger.Text(planRecord(p.plan.Name, requestRecord), p.request.Request)); err != nil {
		return err
	}
	if debates {
		return p.draft(ctx, p.open)
	}
	return p.draft(ctx, p.revise)
}

func (e *Engine) newPlanning(ctx context.Context, request PlanRequest) (*planning, error) {
	head, err := e.head()
	if err != nil {
		return nil, err
	}
	e.awaitKilledWriters(ctx)
	p := &planning{engine: e, request: request, commit: head, values: planPrompt{Request: request.Request}}
	if request.Amend {
		err = p.openAmendment(ctx)
	} else if p.plan, err = p.earlierAnswer(ctx); p.plan == nil && err == nil {
		err = p.openNew(ctx)
	}
	if err != nil {
		return nil, err
	}
	digest := ledger.Digest(request.Request)
	// An amendment that was accepted may be asked for again: "split the last task" can be meant twice.
	p.drafted = p.plan.Plan != nil && p.plan.Request == digest && (!request.Amend || !p.plan.Approved)
	p.plan.Request = digest
	return p, nil
}

func (p *planning) openNew(ctx context.Context) error {
	e, asked := p.engine, p.request.Name
	if slug := plan.Slug(asked); slug != asked || asked == "ledger" {
		return gitx.Usagef("%q cannot name a plan; use lower-case words and hyphens, as in --name %s", asked, cmp.Or(strings.TrimPrefix(slug, "ledger"), "my-plan"))
	}
	if _, err := e.LoadPlan(asked); err == nil {
		return gitx.Usagef("the plan %s exists; change it with `git dex plan --amend --name %s \"what to change\"`, or choose another name", asked, asked)
	}
	name := cmp.Or(asked, baseName(oneLine(p.request.Request, 200)))
	takenUp, err := p.takeUpUndrafted(name)
	if err == nil && !takenUp && asked == "" {
		name, err = e.freeName(name)
	}
	if err != nil {
		return err
	}
	p.plan = &Stored{}
	p.plan.Origin, err = e.newOrigin(ctx, name)
	return err
}

// earlierAnswer returns a plan that this very request has paid for and that is still of use, or nil.
func (p *planning) earlierAnswer(ctx context.Context) (*Stored, error) {
	e, digest := p.engine, ledger.Digest(p.request.Request)
	stored, err := e.FindPlan(func(origin Origin) bool {
		return origin.Request == digest && (p.request.Name == "" || origin.Name == p.request.Name)
	})
	if errors.Is(err, ErrNoPlan) || p.request.DryRun {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// --yes accepts the planner's answer unseen, and not what another clone has put in its place.
	if p.request.Person == nil && !stored.Approved && !stored.drafted {
		return nil, nil
	}
	t, err := e.targetOf(ctx, stored, "")
	if err != nil {
		return nil, err
	}
	fork, err := e.forkPoint(ctx, p.commit)
	if err != nil {
		return nil, err
	}
	untouched := len(t.commits) == 0 && fork == stored.Floor
	underWay := len(t.commits) > 0 && (len(t.done) < len(stored.Groups) || !t.switches || t.tip != p.commit)
	if !untouched && !underWay || stored.Approved && !p.request.Resumes {
		return nil, nil
	}
	e.Emit.Notef("Taking up the plan %s, made for this same request; give --name for a new one", stored.Name)
	return stored, nil
}

func (p *planning) openAmendment(ctx context.Context) error {
	choice, err := p.engine.ChoosePlan(ctx, p.request.Name)
	if err != nil {
		return err
	}
	if choice.Source != "" {
		return gitx.Usagef("the plan %s lives in %s; edit that file, then `git dex run` takes up the changes", choice.Name, choice.Source)
	}
	p.plan, p.values.Feedback, p.values.Request = choice.Stored, p.request.Request, ""
	return nil
}

// save puts records on the ledger, unless this is a dry run.
func (p *planning) save(ctx context.Context, what string, records ...ledger.Record) error {
	if err := p.engine.Begin(ctx, p.plan.Name, ""); err != nil || p.request.DryRun {
		return err
	}
	return p.engine.Ledger.Append(ctx, what+" for plan "+p.plan.Name, records...)
}

// survey gathers what saves the planner exploring. A plan under way is revised on top of its own commits.
func (p *planning) survey(ctx context.Context) (err error) {
	e := p.engine
	if p.plan.Plan != nil {
		t, err := e.targetOf(ctx, p.plan, "")
		if err != nil {
			return err
		}
		p.done = nil
		for _, group := range p.plan.Groups {
			if t.isDone(group.ID) {
				p.done = append(p.done, group)
			}
		}
		p.commit, p.values.Done, p.values.Current = t.tip, outline(p.done), p.plan.Text
	}
	if p.values.Checks, err = e.SharedChecks(p.commit, nil); err != nil {
		return err
	}
	p.values.Files = e.Repo.FileList(ctx, p.commit, 12<<10)
	return nil
}

// proposal is the planner's answer: a plan, or questions.
type proposal struct {
	plan      *plan.Plan
	text      string
	questions []string
}

// runnable reads a plan's text, and refuses one that could not run.
func (p *planning) runnable(text string) (proposal, error) {
	parsed, err := plan.Parse([]byte(text))
	proposed := proposal{plan: parsed, text: text}
	if err == nil && p.request.Debate != nil {
		proposed, err = assign(proposed, p.values.Debaters, p.done)
	}
	if err != nil {
		return proposal{}, err
	}
	return proposed, p.engine.CanRun(proposed.plan)
}

// consult puts a request to an agent, and returns what read makes of its answer, and who gave it.
func consult[T any](ctx context.Context, p *planning, request agent.Request, read func(string) (T, error)) (value T, author string, err error) {
	var answer agent.Answer
	request.Plan = p.plan.Name
	err = p.engine.Consult(ctx, p.commit, func(site agent.Site) (err error) {
		value, answer, err = agent.Ask(ctx, p.engine.Agents, site, request, read)
		return err
	})
	return value, answer.Agent.String(), err
}

// propose calls the planner, who in a debate is the first debater.
func (p *planning) propose(ctx context.Context, values planPrompt) (proposal, string, error) {
	request := agent.Request{Role: agent.Plan, Prompt: prompt.Render(p.engine.Prompts, prompts, agent.Plan, values)}
	if p.request.Debate != nil {
		request.Agent = values.Debaters[0]
	}
	return consult(ctx, p, request, func(answer string) (proposal, error) {
		questions := plan.Questions(answer)
		if len(questions) == 0 {
			return p.runnable(plan.Extract(answer))
		} else if values.Assume {
			return proposal{}, errors.New("nobody can answer questions: state your assumptions in the plan, and write it")
		}
		return proposal{questions: questions}, nil
	})
}

// draft gets a plan from the planner, answers its questions on the way, and hands the plan to take.
func (p *planning) draft(ctx context.Context, take func(context.Context, proposal, string) error) error {
	if err := p.survey(ctx); err != nil {
		return err
	}
	for round := 1; ; round++ {
		if err := p.answerPending(ctx); err != nil {
			return err
		}
		p.values.Assume = p.request.Person == nil || round > maxQuestionRounds
		proposed, author, err := p.propose(ctx, p.values)
		if err != nil {
			return err
		}
		if proposed.plan != nil {
			return take(ctx, proposed, author)
		}
		p.pending = proposed.questions
		if err := p.save(ctx, "Questions", ledger.JSON(planRecord(p.plan.Name, questionsRecord), p.pending)); err != nil {
			return err
		}
	}
}

// revise makes a text the plan's newest revision.
func (p *planning) revise(ctx context.Context, proposed proposal, author string) error {
	return p.keep(ctx, "Draft", p.advance(proposed, author))
}

// advance moves the plan on to a new revision, and returns the records to keep.
func (p *planning) advance(proposed proposal, author string) []ledger.Record {
	if p.plan.Approved {
		p.plan.earlier = append(p.plan.earlier, p.plan.record)
	}
	p.plan.Plan, p.plan.Text, p.plan.Agent, p.plan.Approved = proposed.plan, proposed.text, author, false
	return revisionRecords(p.plan)
}

// keep saves what a call produced. It is paid for, so an interrupt must not lose it.
func (p *planning) keep(ctx context.Context, what string, records []ledger.Record) error {
	var err error
	// The memos come first: git finishes a write that a kill interrupts, and a draft without them would pass for another clone's.
	if e := p.engine; !p.request.DryRun {
		err = errors.Join(e.setMemo(draftedMemo, p.plan.wording(), "yes"), e.setMemo(chosenMemo, p.plan.Name, p.plan.ID))
	}
	return errors.Join(p.save(context.WithoutCancel(ctx), what, records...), err)
}

// Describe lists a plan's groups as they stand before any run.
func Describe(s *Stored) PlanStatus {
	status := PlanStatus{Name: s.Name, Title: s.Title, Approved: s.Approved, Checks: append([]string{}, s.Checks...), Text: s.Text}
	for _, group := range s.Groups {
		status.Groups = append(status.Groups, groupStatus(group, event.Open))
	}
	return status
}
