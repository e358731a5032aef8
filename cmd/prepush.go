package cmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/hooks"
	"git-dex/ralph"
	"git-dex/review"
)

func (a *app) prePushCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pre-push [REMOTE [URL]]", Hidden: true, Args: cobra.MaximumNArgs(2),
		Short: "Review the commits of a push; git runs this",
		RunE: func(command *cobra.Command, args []string) error {
			if ui.IsTerminal(os.Stdin) {
				return gitx.Usagef("git runs this command during a push; to review by hand, run `git dex review`")
			}
			if err := a.inRepository(a.gatePush)(command, args); err != nil {
				return fmt.Errorf("%w\nThe push is blocked; `git push --no-verify` sends it unreviewed", err)
			}
			return nil
		},
	}
}

func (a *app) gatePush(ctx context.Context, e *ralph.Engine, args []string) error {
	push, err := hooks.ReadPush(optional(args), os.Stdin, os.Getenv)
	if err != nil {
		return err
	}
	reviewers, err := review.Reviewers(e, nil)
	if err != nil {
		return err
	}
	ranges, err := hooks.Ranges(ctx, e, push, reviewers)
	if err != nil || len(ranges) == 0 {
		return err
	}
	reviews, err := job.Review(ctx, e, review.Request{Reviewers: reviewers}, ranges)
	if err != nil {
		return err
	}
	a.result = reviews.Run.Result
	// The hook's stdout is that of `git push --porcelain`.
	ui.Gate(a.console.Stderr(), reviews)
	return nil
}
