package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) runsCommand() *cobra.Command {
	var limit uint16
	command := &cobra.Command{
		Use: "runs", GroupID: lookGroup, Args: cobra.NoArgs, SuggestFor: []string{"history"},
		Short: "List past and live runs",
		RunE: a.inRepository(func(_ context.Context, e *ralph.Engine, _ []string) error {
			runs, err := e.Runs(int(limit), func(string) bool { return true })
			if err == nil {
				ui.Print(a.console, runs, ui.Runs)
			}
			return err
		}),
	}
	command.Flags().Uint16VarP(&limit, "limit", "n", 20, "list the latest `N`")
	return command
}
