package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/ralph"
)

type planFlags struct {
	name          string
	amend, dryRun bool
}

func (f *planFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "name", "", "the plan's `name` (default: made from the request)")
	command.Flags().BoolVar(&f.amend, "amend", false, "change the current plan, or the one that --name gives, as the request says")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the draft, and record nothing")
}

func (f *planFlags) request(args []string, person ralph.Person) (ralph.PlanRequest, error) {
	request, err := readRequest(args)
	return ralph.PlanRequest{Request: request, Name: f.name, Amend: f.amend, DryRun: f.dryRun, Person: person}, err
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
  git dex plan --amend "also limit by API key"`,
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
