package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
)

func (a *app) doneCommand() *cobra.Command {
	var planName, branch string
	var allowFailing bool
	command := &cobra.Command{
		Use: "done ID", GroupID: workGroup, Args: cobra.ExactArgs(1),
		Short: "Mark a group that a person did",
		Long:  "Commit your work first. The checks run, and an empty commit with the group's trailers records it.",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			if err := e.CanBuild(ctx); err != nil {
				return err
			}
			choice, err := e.ChoosePlan(ctx, planName)
			if err != nil {
				return err
			}
			if err := choice.NeedApproval(); err != nil {
				return err
			}
			built, err := e.MarkDone(ctx, ralph.RunRequest{Plan: choice, Branch: branch, Lenient: a.leniency(allowFailing, true)}, args[0])
			summary := job.Summary{Problems: built.Problems, Next: gitx.Quote("git", "dex", "run", choice.Handle())}
			err = job.Conclude(e, &summary, err)
			return a.report(summary, err)
		}),
	}
	command.Flags().StringVar(&planName, "plan", "", "the `plan`'s name or file (default: the current plan)")
	addAllowFailingFlag(command, &allowFailing)
	addBranchFlag(command, &branch)
	addSandboxFlag(command)
	addBoxFlag(command)
	return command
}
