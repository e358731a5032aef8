package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", GroupID: lookGroup, Args: cobra.NoArgs, SuggestFor: []string{"list", "plans"},
		Short: "Show where the current plan and its review stand",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			status, err := job.ReadStatus(ctx, e)
			if err == nil {
				ui.Print(a.console, status, ui.Status)
			}
			return err
		}),
	}
}
