package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/ralph"
	"git-dex/review"
)

func (a *app) findingsCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use: "findings [BRANCH]", GroupID: lookGroup, Args: cobra.MaximumNArgs(1),
		Short: "List a branch's findings with their code, or dismiss one",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			at, err := review.RangeOf(ctx, e, optional(args))
			if err != nil {
				return err
			}
			stored, err := review.Last(ctx, e, at)
			if errors.Is(err, review.ErrNotReviewed) {
				stored = review.Stored{Findings: []review.Finding{}}
			} else if err != nil {
				return err
			}
			ui.Print(a.console, stored, func(p *ui.Page, stored review.Stored) {
				total := len(stored.Findings)
				if !all {
					stored.Findings = slices.DeleteFunc(stored.Findings, func(f review.Finding) bool { return f.Status != review.Open })
				}
				ui.Findings(p, stored, total, a.next, func(f review.Finding) string { return review.Excerpt(e.Repo, at.Head, f, 3) })
			})
			return nil
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "also list those that are fixed, rejected or dismissed")
	addBaseFlag(command)
	command.AddCommand(a.dismissCommand())
	return command
}

func (a *app) dismissCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use: "dismiss ID", Args: cobra.ExactArgs(1),
		Short:   "Record that a finding needs no fix",
		Long:    "The finding no longer blocks, here or after a rebase, and later reviewers are told why.",
		Example: `  git dex findings dismiss 3f9a1c20 -m "the caller holds the lock"`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			finding, err := review.Dismiss(ctx, e, args[0], reason)
			if err == nil {
				ui.Print(a.console, finding, func(p *ui.Page, f review.Finding) { p.Linef("Dismissed %s: %s", f.ID, f.Title) })
			}
			return err
		}),
	}
	command.Flags().StringVarP(&reason, "message", "m", "", "the `reason`")
	return command
}
