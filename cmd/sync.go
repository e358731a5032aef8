package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// syncReport is the result of `git dex sync`.
type syncReport struct {
	Result event.Result `json:"result"`
	ledger.Synced
	Plans []ralph.Arrival `json:"plans"`
}

func (a *app) syncCommand() *cobra.Command {
	return &cobra.Command{
		Use: "sync [REMOTE]", GroupID: workGroup, Args: cobra.MaximumNArgs(1),
		Short: "Share plans, runs and reviews through a remote",
		Long: `Fetch the remote's ledger, merge it with this one, and push the result. Branches are not touched.

The remote is the current branch's, else origin, else the only one. Whoever can read it can
then read your requests, plans and findings. A plan from elsewhere runs nothing until you approve it.`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			remote, err := e.Repo.ChooseRemote(ctx, optional(args))
			if err != nil {
				return err
			}
			synced, err := e.Ledger.Sync(ctx, remote)
			if err != nil {
				return err
			}
			if own, newest, err := e.Seals(); err != nil {
				return err
			} else if own.Hash != newest.Hash {
				e.Emit.Warnf("%s", otherSeal(&newest))
			}
			plans, err := e.Arrivals(synced.Arrived)
			if err == nil {
				ui.Print(a.console, syncReport{event.Complete, synced, plans}, printSynced)
			}
			return err
		}),
	}
}

func printSynced(p *ui.Page, report syncReport) {
	switch {
	case report.Tip == "":
		p.Linef("Nothing to sync: there is no ledger here or on %s yet.", report.Remote)
	case report.Received+report.Sent == 0:
		p.Linef("The ledger is up to date with %s.", report.Remote)
	default:
		p.Linef("Synced with %s: received %s, sent %d.", report.Remote, ui.Count(report.Received, "record"), report.Sent)
	}
	for _, record := range report.Restored {
		p.Linef("  restored %s, which had been rewritten", record)
	}
	const shown = 10
	for _, plan := range report.Plans[:min(shown, len(report.Plans))] {
		standing := ""
		if !plan.Approved {
			standing = "(not approved here)"
		}
		p.Linef("  plan %s: %s %s", p.Paint(ui.Bold, plan.Name), plan.Title, standing)
	}
	if more := len(report.Plans) - shown; more > 0 {
		p.Linef("  and %d more, which --json lists", more)
	}
	if len(report.Plans) == 1 {
		p.Next("git dex show " + report.Plans[0].Name)
	}
}
