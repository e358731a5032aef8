package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/score"
)

func (a *app) scoreCommand() *cobra.Command {
	var global bool
	show := func(ctx context.Context, e *ralph.Engine, _ []string) error {
		read := score.Read
		if global {
			read = score.Global
		}
		board, err := read(ctx, e)
		if err == nil {
			ui.Print(a.console, board, ui.Scores)
		}
		return err
	}
	command := &cobra.Command{
		Use: "score", GroupID: lookGroup, Args: cobra.NoArgs, SuggestFor: []string{"stats"},
		Short: "Show each agent's record",
		Long: `For each agent: its plans that were accepted, the groups that it landed and those that were
green at the first try, the repairs that they needed, the findings that it fixed, its own
findings that were confirmed and rejected, and its calls, time and cost.`,
		RunE: func(command *cobra.Command, args []string) error {
			if global {
				repo, err := gitx.Open(command.Context(), ".")
				if err != nil {
					return show(command.Context(), nil, args)
				}
				repo.Close()
			}
			return a.inRepository(show)(command, args)
		},
	}
	command.Flags().BoolVar(&global, "global", false, "sum over all your repositories")
	return command
}
