package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/ralph"
	"git-dex/ralph/browser"
)

func (a *app) showCommand() *cobra.Command {
	var branch string
	command := &cobra.Command{
		Use: "show [PLAN|RUN|FILE]", GroupID: lookGroup, Args: cobra.MaximumNArgs(1),
		Short: "Show one plan with the state of its groups, or one run",
		Long:  "A plan's file is read with no agent call, and nothing is recorded. --verbose adds the plan's text.",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			return a.show(ctx, e, optional(args), branch)
		}),
	}
	command.Flags().StringVar(&branch, "branch", "", "read the plan's progress on this `branch`")
	return command
}

func (a *app) show(ctx context.Context, e *ralph.Engine, name, branch string) error {
	choice, err := e.ChoosePlan(ctx, name)
	if errors.Is(err, ralph.ErrNoPlan) && len(name) >= 4 {
		runs, runsErr := e.Runs(1, func(id string) bool {
			return strings.HasPrefix(id, name) || strings.HasPrefix(ralph.ShortRunID(id), name)
		})
		if runsErr != nil {
			return runsErr
		}
		if len(runs) == 1 {
			dir := e.RunDir(runs[0].ID)
			shown := ui.ShownRun{RunRecord: runs[0], Screenshots: browser.Screenshots(dir)}
			ui.Print(a.console, shown, func(p *ui.Page, run ui.ShownRun) { ui.Run(p, run, dir) })
			return nil
		}
	}
	if err != nil {
		return err
	}
	status, err := e.Status(ctx, choice.Stored, branch)
	if err == nil {
		ui.Print(a.console, status, func(p *ui.Page, status ralph.PlanStatus) {
			if a.output.Verbose || !status.Approved {
				p.Markdown(status.Text)
				p.Linef("")
			}
			ui.Plan(p, status)
		})
	}
	return err
}
