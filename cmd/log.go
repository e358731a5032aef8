package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) logCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "log [REVISIONS]", GroupID: lookGroup, Args: cobra.MaximumNArgs(2),
		Short: "List commits with their group, agent, checks, findings and cost",
		Long: `Revisions and -n work as in git log. With neither, it lists the current branch's
own commits, or the latest 20 if it has none.`,
		Example: "  git dex log\n  git dex log -n 5 main..dex/add-pool",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			entries, err := job.ReadLog(ctx, e, args, limit)
			if err == nil {
				ui.Print(a.console, entries, ui.Log)
			}
			return err
		}),
	}
	command.Flags().IntVarP(&limit, "limit", "n", -1, "list the latest `N`")
	command.Flags().Lookup("limit").DefValue = "0" // The help leaves a zero default out.
	addBaseFlag(command)
	return command
}
