package cmd

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/ralph/prompt"
)

// rulesReport is the result of every `git dex rules` command.
type rulesReport struct {
	Result event.Result `json:"result"`
	// State is none, unsealed, sealed or mismatch.
	State string      `json:"state"`
	Seal  *ralph.Seal `json:"seal,omitempty"`
	// Elsewhere is another clone's newer word, which does not count here.
	Elsewhere *ralph.Seal          `json:"elsewhere,omitempty"`
	Mismatch  *ralph.RulesMismatch `json:"mismatch,omitempty"`
	Protect   []string             `json:"protect"`
}

func (a *app) rulesCommand() *cobra.Command {
	// after reports the state that a change leaves.
	after := func(change func(*ralph.Engine, context.Context) error) func(*cobra.Command, []string) error {
		return a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			if err := change(e, ctx); err != nil {
				return err
			}
			report, err := inspectRules(ctx, e, "")
			if err == nil {
				ui.Print(a.console, report, printRules)
			}
			return err
		})
	}
	command := &cobra.Command{
		Use: "rules", GroupID: setupGroup, Args: cobra.NoArgs,
		Short: "Show, seal and verify the project's rules",
		Long: `.dex/rules.md heads every prompt, and reviewers check against it. Once it is sealed, git-dex
starts no agent, and lands, finalizes and passes nothing, while the file differs from the seal.`,
		RunE: after(func(*ralph.Engine, context.Context) error { return nil }),
	}
	command.AddCommand(
		&cobra.Command{Use: "seal", Args: cobra.NoArgs, Short: "Record the rules as they are now", RunE: after((*ralph.Engine).SealRules)},
		&cobra.Command{
			Use: "verify [COMMIT]", Args: cobra.MaximumNArgs(1), RunE: a.inRepository(a.verifyRules),
			Short: "Compare the checkout and HEAD with the seal; exit 1 if they differ, 3 if there is none",
		},
		&cobra.Command{Use: "restore", Args: cobra.NoArgs, Short: "Write the sealed text to .dex/rules.md", RunE: after(restoreRules)},
		&cobra.Command{Use: "unseal", Args: cobra.NoArgs, Short: "Lift the seal", RunE: after((*ralph.Engine).UnsealRules)},
	)
	return command
}

func restoreRules(e *ralph.Engine, ctx context.Context) error { //nolint:revive // It has the shape of the engine's methods.
	replaced, err := e.RestoreRules(ctx)
	if err == nil && replaced != "" {
		e.Emit.Notef("`git show %s` prints the text that was replaced", gitx.ShortID(replaced))
	}
	return err
}

func (a *app) verifyRules(ctx context.Context, e *ralph.Engine, args []string) error {
	report, err := inspectRules(ctx, e, optional(args))
	if err != nil {
		return err
	}
	if report.Mismatch != nil {
		report.Result = event.NeedsFixes
	} else if report.Seal == nil {
		report.Result = event.Incomplete
	}
	a.result = report.Result
	ui.Print(a.console, report, printRules)
	return nil
}

func inspectRules(ctx context.Context, e *ralph.Engine, revision string) (rulesReport, error) {
	report := rulesReport{Result: event.Complete, State: "none", Protect: append([]string{}, e.Settings.AllProtect()...)}
	var commits []string
	if commit, err := e.Repo.Resolve(cmp.Or(revision, "HEAD")); err == nil {
		commits = append(commits, commit)
	} else if revision != "" {
		return report, gitx.Usagef("%q is not a commit here; name a branch, a tag or an id", revision)
	}
	own, newest, err := e.Seals()
	if err != nil {
		return report, err
	}
	if newest.Hash != own.Hash {
		report.Elsewhere = &newest
	}
	if own.Holds() {
		report.State, report.Seal = "sealed", &own
	} else if e.Prompts.Rules != "" {
		report.State = "unsealed"
	}
	if err = e.VerifyRules(ctx, commits...); errors.As(err, &report.Mismatch) {
		report.State, err = "mismatch", nil
	}
	return report, err
}

func sealedBy(seal *ralph.Seal) string {
	return "by " + cmp.Or(seal.By, "someone") + " on " + seal.Time.Local().Format(time.DateOnly)
}

// otherSeal says what another clone did, and how to follow it.
func otherSeal(seal *ralph.Seal) string {
	if seal.Holds() {
		return "Other rules were sealed " + sealedBy(seal) + ". Your seal stays; to follow, pull them, read them and run `git dex rules seal`."
	}
	return "The seal was lifted " + sealedBy(seal) + ". Yours stays; to follow, run `git dex rules unseal`."
}

func printRules(p *ui.Page, report rulesReport) {
	next := ""
	switch {
	case report.Seal != nil:
		p.Linef("The rules were sealed %s (sha256 %s).", sealedBy(report.Seal), report.Seal.Hash[:min(12, len(report.Seal.Hash))])
		if report.Mismatch == nil {
			p.Linef("%s matches the seal.", prompt.RulesFile)
		} else {
			p.Patch(report.Mismatch.Diff)
			p.Linef("%s.", report.Mismatch.Error())
		}
	case report.State == "unsealed":
		p.Linef("%s heads every prompt, and is not sealed.", prompt.RulesFile)
		next = "git dex rules seal"
	default:
		p.Linef("There are no rules. Write them in %s, and they head every prompt.", prompt.RulesFile)
	}
	if report.Elsewhere != nil {
		p.Linef("%s", otherSeal(report.Elsewhere))
	}
	if len(report.Protect) > 0 {
		p.Linef("No agent's commit may touch:")
	}
	for _, pattern := range report.Protect {
		p.Linef("  %s", pattern)
	}
	p.Next(next)
}
