package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) agentsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "agents", GroupID: setupGroup, Args: cobra.NoArgs,
		Short: "List the agents, with their versions, roles and scores",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			roster, err := job.Agents(ctx, e)
			if err == nil {
				ui.Print(a.console, roster, ui.Roster)
			}
			return err
		}),
	}
	addDuoFlag(command)
	return command
}
