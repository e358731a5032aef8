package ralph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/prompt"
)

// The number of rounds that a debate may take.
const (
	DefaultRounds = 5
	maxRounds     = 50
)

// Debate asks for two agents to argue over a plan before it is approved.
type Debate struct {
	// Agents are the opener and the challenger. If nil, the usual two debate.
	Agents []string
	// Rounds bounds the challenges, which are one call each.
	Rounds int
}

// errDebateStopped marks a debate that left a plan, but did not finish.
var errDebateStopped = errors.New("the debate stopped early")

// debaters checks the request, and returns its two agents in their canonical spelling.
func (e *Engine) debaters(d Debate) ([]string, error) {
	if d.Rounds < 1 || d.Rounds > maxRounds {
		return nil, gitx.Usagef("--rounds is %d; give a number from 1 to %d", d.Rounds, maxRounds)
	}
	wanted := d.Agents
	if wanted == nil {
		if wanted = []string{"claude", "codex"}; e.Settings.RoleAgents[string(agent.Debate)] != "" {
			wanted = []string{"", ""} // Each role's own.
		}
	} else if len(wanted) != 2 || slices.Contains(wanted, "") {
		return nil, gitx.Usagef("a debate takes two agents; name them as in --debate=claude,codex")
	}
	e.Agents.Allow(wanted...)
	var debaters []string
	for i, role := range []agent.Role{agent.Plan, agent.Debate} {
		if err := e.NeedAgent(role, wanted[i]); err != nil {
			return nil, gitx.Usagef("a debate needs two agents, which --debate=A,B names: %w", err)
		}
		spec, err := e.Agents.Choose(role, wanted[i])
		if err != nil {
			return nil, err
		}
		debaters = append(debaters, spec.String())
	}
	return debaters, nil
}

// debatePrompt is what a debater is told beyond what the planner is.
type debatePrompt struct {
	planPrompt
	You, Other    string
	Round, Rounds int
}

// debate takes turns until the debate is over, if one was asked for.
func (p *planning) debate(ctx context.Context) error {
	for len(p.turns) > 0 && !p.turns[len(p.turns)-1].endsDebate() {
		err := p.survey(ctx)
		if round := len(p.turns); err == nil && round <= p.request.Debate.Rounds {
			err = p.challenge(ctx, round)
		} else if err == nil {
			err = p.conclude(ctx)
		}
		if _, failed := errors.AsType[*agent.Failure](err); failed {
			return fmt.Errorf("%w and left the best plan so far: %w", errDebateStopped, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// debateForApproval leaves it to a person, where there is one, whether the plan of a stopped debate will do.
func (p *planning) debateForApproval(ctx context.Context) error {
	err := p.debate(ctx)
	if errors.Is(err, errDebateStopped) && p.request.Person != nil && !p.request.DryRun {
		p.engine.Emit.Warnf("%s", shareable(err))
		p.engine.Emit.Notef("The debate stopped early; this is the best plan so far")
		return nil
	}
	return err
}

// open starts a debate with a first plan.
func (p *planning) open(ctx context.Context, proposed proposal, author string) error {
	p.turns = nil
	return p.takeTurn(ctx, event.Turn{Agent: author, Move: event.Opened}, reply{proposal: proposed})
}

func (p *planning) challenge(ctx context.Context, round int) error {
	debaters := p.values.Debaters
	values := debatePrompt{p.values, debaters[round%2], debaters[1-round%2], round, p.request.Debate.Rounds}
	values.Arguments = p.arguments()
	request := agent.Request{Role: agent.Debate, Agent: values.You, Prompt: prompt.Render(p.engine.Prompts, prompts, agent.Debate, values)}
	said, author, err := consult(ctx, p, request, func(answer string) (said reply, err error) {
		if said, err = readReply(answer, p.plan.Text); err == nil && !said.agreed {
			said.proposal, err = p.runnable(said.text)
		}
		return said, err
	})
	if err != nil {
		return err
	}
	move := event.Challenged
	if said.agreed {
		move = event.Agreed
	}
	return p.takeTurn(ctx, event.Turn{Round: round, Agent: author, Move: move}, said)
}

// conclude has the opener draw the last two plans together.
func (p *planning) conclude(ctx context.Context) error {
	values := p.values
	values.Assume, values.Arguments, values.Rival = true, p.arguments(), p.turns[len(p.turns)-2].text
	proposed, author, err := p.propose(ctx, values)
	if err != nil {
		return err
	}
	return p.takeTurn(ctx, event.Turn{Agent: author, Move: event.Concluded}, reply{proposal: proposed})
}

// arguments lists the critiques so far, oldest first.
func (p *planning) arguments() []argument {
	var arguments []argument
	for _, t := range p.turns {
		if t.critique != "" {
			arguments = append(arguments, argument{fmt.Sprintf("round %d, %s", t.Round, t.Agent), t.critique})
		}
	}
	return arguments
}

type argument struct{ Speaker, Text string }

// takeTurn records a turn, in one commit with the revision that it proposes.
func (p *planning) takeTurn(ctx context.Context, move event.Turn, said reply) error {
	var records []ledger.Record
	if move.Move == event.Opened {
		records = p.advance(said.proposal, move.Agent)
	} else if !said.agreed {
		records = p.advance(said.proposal, strings.Join(p.values.Debaters, ","))
	}
	move.Rounds, move.Tasks = p.request.Debate.Rounds, len(p.plan.Groups)
	t := recordedTurn{
		Turn: move, Debate: stampOf(p.plan.record), Plan: p.plan.ID, Request: p.plan.Request, Debaters: p.values.Debaters,
		Revision: stampOf(p.plan.record), critique: said.critique, text: p.plan.Text,
	}
	if len(p.turns) > 0 {
		t.Debate = p.turns[0].Debate
	}
	p.turns = append(p.turns, t)
	err := p.keep(ctx, "Debate: "+move.Agent+" "+string(move.Move), append(records, t.records(p.plan.Name)...))
	p.engine.Emit(event.Event{Kind: event.DebateTurn, Turn: &move, Text: said.critique})
	return err
}
