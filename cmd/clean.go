package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/ralph"
)

func (a *app) cleanCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use: "clean", GroupID: setupGroup, Args: cobra.NoArgs,
		Short: "Delete this repository's workspaces and logs",
		Long:  "Work that has not landed is kept under refs/dex, and listed. The ledger and your branches are never touched.",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			cleaned, err := e.Clean(ctx, force)
			if err == nil {
				ui.Print(a.console, cleaned, printCleaned)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "also drop work that has not landed")
	addSandboxFlag(command)
	return command
}

func printCleaned(p *ui.Page, cleaned ralph.Cleaned) {
	p.Linef("Deleted %s and the logs.", ui.Count(cleaned.Workspaces, "workspace"))
	if cleaned.Busy > 0 {
		p.Linef("Left %s that a run is using.", ui.Count(cleaned.Busy, "workspace"))
	}
	for _, dir := range cleaned.Abandoned {
		p.Linef("Left %s: its repository is gone, but it holds unsaved edits. Delete it if you do not need them.", dir)
	}
	if len(cleaned.Unlanded) == 0 {
		return
	}
	if cleaned.Dropped {
		p.Linef("Dropped this work, which had not landed:")
	} else {
		p.Linef("Kept this work, which has not landed (`git dex clean --force` drops it):")
	}
	for _, name := range cleaned.Unlanded {
		p.Linef("  %s", name)
	}
}
