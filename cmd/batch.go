package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
)

func (a *app) batchCommand() *cobra.Command {
	var flags runFlags
	var lists []string
	command := &cobra.Command{
		Use: "batch [REQUEST|FILE|PLAN]...", GroupID: workGroup,
		Short: "Run many requests or plans, each on its own branch",
		Long: `Each request or plan goes through the whole job on the branch dex/<plan>, which starts
from HEAD. The checkout is left alone. All jobs share one budget and one --jobs limit,
and one that fails stops no other. Running it again resumes.

An argument is a request in quotes, a plan's file or name, or a file with one request
or plan file a line. With -, or with no argument, that list is read from standard input.`,
		Example: `  git dex batch -y "add rate limiting" "fix the flaky login test"
  git dex batch -y requests.txt --jobs 8 --max-cost 20
  git dex batch plans/*.md`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			if flags.branch != "" {
				return gitx.Usagef("each job of a batch has its own branch, dex/<plan>; leave out --branch")
			}
			items, err := readBatch(e, args, lists)
			if err != nil {
				return err
			}
			ended, err := job.Batch(ctx, e, items, a.spec(e, flags), a.console.Show)
			if err == nil {
				for i, j := range ended.Jobs {
					ended.Jobs[i].Next = a.next(j.Next)
				}
				a.result = ended.Result
				ui.Print(a.console, ended, ui.Batch)
			}
			return err
		}),
	}
	flags.addTo(command)
	command.Flags().StringArrayVar(&lists, "from", nil, "read this `file` as one request a line, even if it looks like a plan")
	command.Flags().Lookup("jobs").Usage = "make at most `N` agent calls at once, over all jobs (default 4)"
	_ = command.Flags().MarkHidden("branch")
	return command
}
