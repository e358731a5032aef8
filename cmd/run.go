package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/ralph"
)

type runFlags struct {
	branch                             string
	reviewers                          []string
	yes, noReview, noFix, allowFailing bool
	finalize                           bool
	finalizing                         finalizeFlags
}

func (f *runFlags) addTo(command *cobra.Command) {
	addYesFlag(command, &f.yes)
	addAgentFlags(command)
	addLandingFlags(command, &f.allowFailing)
	addReviewFlags(command, &f.reviewers)
	command.Flags().Lookup("jobs").Usage = "work on `N` groups at once (default 4)"
	addBranchFlag(command, &f.branch)
	command.Flags().BoolVar(&f.noReview, "no-review", false, "stop after the last group")
	command.Flags().BoolVar(&f.noFix, "no-fix", false, "report failing checks and findings, and fix none")
	command.Flags().BoolVar(&f.finalize, "finalize", false, "end by squashing, rebasing and rechecking the branch")
	f.finalizing.addTo(command)
	command.PreRunE = refuseStrayFinalizeFlags
}

func addBranchFlag(command *cobra.Command, branch *string) {
	command.Flags().StringVar(branch, "branch", "", "build on this `branch`, and leave the checkout alone")
}

func (a *app) spec(e *ralph.Engine, f runFlags) job.Spec {
	spec := job.Spec{
		Branch: f.branch, Reviewers: reviewerNames(f.reviewers), NoReview: f.noReview, NoFix: f.noFix,
		Person: a.person(e, f.yes), Lenient: a.leniency(f.allowFailing, !f.yes),
	}
	if f.finalize {
		spec.Finalize = new(f.finalizing.request())
		spec.Finalize.Reviewers, spec.Finalize.Lenient = spec.Reviewers, spec.Lenient
	}
	return spec
}

// leniency answers whether to go on when checks fail before any work.
func (a *app) leniency(allowFailing, mayAsk bool) ralph.Leniency {
	return func(ctx context.Context, failure *ralph.Rejection) bool {
		return allowFailing || mayAsk && a.console.ConfirmFailing(ctx, failure)
	}
}

// optional returns a command's one optional argument, or "".
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use: "run [PLAN|FILE]", GroupID: workGroup, Args: cobra.MaximumNArgs(1), SuggestFor: []string{"resume", "continue", "apply"},
		Short: "Implement a plan's open groups, then review and fix",
		Long: `Each open group goes to a fresh agent in a workspace, and lands as one commit once the
checks pass on it. Then the reviewers read the branch, and a fixer mends what they find.

On the default branch or a detached HEAD, run switches to dex/<plan>; on any other
branch it builds there. Your uncommitted changes stay as they are. Running it again resumes.`,
		Example: `  git dex run
  git dex run specs/001-login/tasks.md --jobs 6`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			spec := a.spec(e, flags)
			spec.Plan = optional(args)
			return a.report(job.Run(ctx, e, spec))
		}),
	}
	flags.addTo(command)
	return command
}
