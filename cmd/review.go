package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

func (a *app) reviewCommand() *cobra.Command {
	var request review.Request
	var reviewers []string
	var format string
	var allowFailing bool
	command := &cobra.Command{
		Use: "review [BRANCH...]", GroupID: workGroup,
		Short: "Review a branch against its base",
		Long: `Five reviewers read the branch's changes at once, and a verifier tries to refute each finding
that would block. Results are remembered by content: a repeat, a rebase or a squash costs no
call, and a further change is reviewed as a difference. Branches need not be checked out.`,
		Example: `  git dex review
  git dex review --base-ref develop --fix
  git dex review --format sarif >review.sarif`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) (err error) {
			if !slices.Contains([]string{"text", "json", "markdown", "md", "sarif"}, format) {
				return gitx.Usagef("--format is %q, but it must be text, json, markdown or sarif", format)
			}
			if request.Reviewers, err = review.Reviewers(e, reviewerNames(reviewers)); err != nil {
				return err
			}
			request.Lenient = a.leniency(allowFailing, true)
			if len(args) == 0 {
				args = []string{""}
			}
			var ranges []review.Range
			for _, revision := range args {
				at, err := review.RangeOf(ctx, e, revision)
				if err != nil {
					return err
				}
				request.Range = at
				if err := request.Check(); err != nil {
					return err
				}
				if !slices.Contains(ranges, at) {
					ranges = append(ranges, at)
				}
			}
			reviews, err := job.Review(ctx, e, request, ranges)
			if err != nil {
				return err
			}
			a.result, reviews.Next = reviews.Run.Result, a.next(reviews.Next)
			a.printReviews(reviews, format)
			return nil
		}),
	}
	command.Flags().BoolVar(&request.Fix, "fix", false, "have a fixer commit fixes to the branch")
	command.Flags().BoolVar(&request.Force, "force", false, "review afresh what has been reviewed")
	command.Flags().StringVar(&format, "format", "text", "the `format`: text, json, markdown or sarif")
	addReviewFlags(command, &reviewers)
	addLandingFlags(command, &allowFailing)
	addAgentFlags(command)
	return command
}

func (a *app) printReviews(reviews job.Reviews, format string) {
	switch format {
	case "sarif":
		a.console.PrintJSON(ui.SARIF(reviews.Reports, version))
	case "json":
		a.console.PrintJSON(reviews)
	case "markdown", "md":
		ui.Print(a.console, reviews, ui.ReviewsMarkdown)
	default:
		ui.Print(a.console, reviews, ui.Reviews)
	}
}
