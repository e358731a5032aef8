package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "undo [BRANCH]", GroupID: workGroup, Args: cobra.MaximumNArgs(1), SuggestFor: []string{"redo"},
		Short: "Put a branch back where it was before the last run or finalize",
		Long: `The branch's checkout moves with it. It refuses if that would drop later commits or
overwrite uncommitted work. A second undo takes the first one back.`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			undone, err := e.Undo(ctx, optional(args))
			if err == nil {
				ui.Print(a.console, undone, ui.Undone)
			}
			return err
		}),
	}
}
