package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
)

type planFlags struct {
	name          string
	amend, dryRun bool
	debaters      string
	rounds        int
	// given reports whether the user typed a flag.
	given func(name string) bool
}

func (f *planFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "name", "", "the plan's `name` (default: made from the request)")
	command.Flags().BoolVar(&f.amend, "amend", false, "change the current plan, or the one that --name gives, as the request says")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the draft, and record nothing")
	command.Flags().StringVar(&f.debaters, "debate", "", "have two `agents` argue over the plan: claude and codex, or those of --debate=A,B")
	command.Flags().Lookup("debate").NoOptDefVal = usualDebaters
	command.Flags().IntVar(&f.rounds, "rounds", ralph.DefaultRounds, "end a debate after `N` challenges")
	f.given = command.Flags().Changed
}

func (f *planFlags) request(args []string, person ralph.Person) (ralph.PlanRequest, error) {
	debate, err := f.debate(args)
	if err != nil {
		return ralph.PlanRequest{}, err
	}
	request, err := readRequest(args)
	return ralph.PlanRequest{Request: request, Name: f.name, Amend: f.amend, DryRun: f.dryRun, Person: person, Debate: debate}, err
}

// usualDebaters is the value of a bare --debate.
const usualDebaters = "auto"

// debate returns nil if none was asked for.
func (f *planFlags) debate(args []string) (*ralph.Debate, error) {
	if !f.given("debate") {
		if f.given("rounds") {
			return nil, gitx.Usagef("--rounds is for a debate; add --debate, or leave it out")
		}
		return nil, nil
	}
	debate := &ralph.Debate{Rounds: f.rounds}
	if f.debaters != usualDebaters {
		for name := range strings.SplitSeq(f.debaters, ",") {
			debate.Agents = append(debate.Agents, strings.TrimSpace(name))
		}
		return debate, nil
	}
	// Taken as part of the request, the names would leave the code to two other agents.
	for _, word := range args {
		if len(args) > 1 && strings.Contains(strings.Trim(word, ","), ",") && len(strings.Fields(word)) == 1 {
			return nil, gitx.Usagef("write --debate=%s to name the debaters, or put the whole request in quotes", word)
		}
	}
	return debate, nil
}

func addYesFlag(command *cobra.Command, yes *bool) {
	command.Flags().BoolVarP(yes, "yes", "y", false, "accept the plan, and let the planner state assumptions in place of asking")
}

// person returns who approves plans: nobody, with --yes.
func (a *app) person(e *ralph.Engine, yes bool) ralph.Person {
	if yes {
		return nil
	}
	return a.console.Person(e.Repo.Edit)
}

func (a *app) planCommand() *cobra.Command {
	var flags planFlags
	var yes bool
	command := &cobra.Command{
		Use: "plan <request>", GroupID: workGroup,
		Short: "Draft a plan; accept, revise, edit or reject it",
		Long: `A read-only agent explores the repository and drafts a plan. You answer its questions,
then accept the plan, revise it in words, edit it in git's editor, or reject it.`,
		Example: `  git dex plan "add rate limiting"
  git dex plan --amend "also limit by API key"
  git dex plan --debate=claude,codex "add rate limiting"`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			request, err := flags.request(args, a.person(e, yes))
			if err != nil {
				return err
			}
			return a.report(job.Plan(ctx, e, request))
		}),
	}
	flags.addTo(command)
	addYesFlag(command, &yes)
	addAgentFlags(command)
	return command
}
