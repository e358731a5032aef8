package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/finalize"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// finalizeFlags are those of finalize, and of a run that ends with it.
type finalizeFlags struct {
	squash     string
	each, push bool
}

func (f *finalizeFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.squash, "squash", string(finalize.SquashFold), "the `mode` of finalize: fold, all or none")
	command.Flags().BoolVar(&f.each, "each", false, "check every finalized commit, not only the last")
	command.Flags().BoolVar(&f.push, "push", false, "push the finalized branch, with a lease")
}

func (f *finalizeFlags) request() finalize.Request {
	return finalize.Request{Squash: finalize.Squash(f.squash), Each: f.each, Push: f.push}
}

// refuseStrayFinalizeFlags refuses flags that would do nothing without --finalize.
func refuseStrayFinalizeFlags(command *cobra.Command, _ []string) error {
	names := []string{"squash", "each", "push"}
	if wanted, _ := command.Flags().GetBool("finalize"); !wanted {
		if at := slices.IndexFunc(names, command.Flags().Changed); at >= 0 {
			return gitx.Usagef("--%s is for finalizing; add --finalize", names[at])
		}
	}
	return nil
}

// onlyFinalize serves `git dex --finalize` without a request.
func (a *app) onlyFinalize(flags rootFlags) handler {
	return func(ctx context.Context, e *ralph.Engine, _ []string) error {
		request := *a.spec(e, flags.run).Finalize
		request.Branch, request.DryRun = flags.run.branch, flags.plan.dryRun
		return a.report(job.Finalize(ctx, e, request))
	}
}

// describe reports a finalize so that stdout holds the pull request's description, or nothing.
func (a *app) describe(ctx context.Context, e *ralph.Engine, summary job.Summary) error {
	summary.Next = a.next(summary.Next)
	described := ui.Described{Summary: summary}
	if a.result = summary.Result; summary.Result == event.Complete {
		description, err := job.Describe(ctx, e, *summary.Finalized)
		if err != nil {
			return err
		}
		described.Description = ui.PullRequest(description)
	}
	ui.Print(a.console, described, ui.Description)
	return nil
}

func (a *app) finalizeCommand() *cobra.Command {
	var flags finalizeFlags
	var dryRun, allowFailing, describe bool
	var reviewers []string
	command := &cobra.Command{
		Use: "finalize [BRANCH]", GroupID: workGroup, Args: cobra.MaximumNArgs(1),
		Short: "Squash, rebase and recheck a branch for merging",
		Long: `Fetches the base, folds fixups and review fixes into their commits, rebases, and runs the checks.
An agent is called only for a conflict or a failing check, and what it writes is reviewed.

The branch and the checkout move only when all of that has worked; git dex undo puts them back.`,
		Example: `  git dex finalize --dry-run
  git dex finalize --base-ref main --squash all --push`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			request := flags.request()
			request.Branch, request.DryRun = optional(args), dryRun
			request.Reviewers, request.Lenient = reviewerNames(reviewers), a.leniency(allowFailing, true)
			summary, err := job.Finalize(ctx, e, request)
			if err != nil || !describe {
				return a.report(summary, err)
			}
			return a.describe(ctx, e, summary)
		}),
	}
	flags.addTo(command)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the commits before and after, and move nothing")
	command.Flags().BoolVar(&describe, "describe", false, "print a pull request description, and all else to stderr")
	addReviewFlags(command, &reviewers)
	addLandingFlags(command, &allowFailing)
	addAgentFlags(command)
	return command
}
