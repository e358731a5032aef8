package cmd

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/hooks"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

func (a *app) hooksCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "hooks", GroupID: setupGroup, Args: cobra.NoArgs,
		Short: "Review every push before it leaves",
		Long:  "Hooks that you already have keep running. `GIT_DEX_SKIP=1 git push` skips only the review.",
		RunE:  a.changeHook(nil, hooks.Active, hooks.Absent),
	}
	command.AddCommand(
		&cobra.Command{Use: "install", Args: cobra.NoArgs, Short: "Add the review to this repository's pre-push hooks", RunE: a.changeHook(installHook, hooks.Active)},
		&cobra.Command{Use: "uninstall", Args: cobra.NoArgs, Short: "Take it out again", RunE: a.changeHook(hooks.Uninstall, hooks.Absent)},
		&cobra.Command{Use: "status", Args: cobra.NoArgs, Short: "Say whether a push would be reviewed; exit 1 if not", RunE: a.changeHook(nil, hooks.Active)},
		a.prePushCommand(),
	)
	return command
}

// changeHook makes the change, if any, and reports the state. It reads no
// settings, so that a wrong one cannot keep the hook from being removed.
func (a *app) changeHook(change func(context.Context, *gitx.Repo) error, wanted ...hooks.State) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		repo, err := gitx.Open(ctx, ".")
		if err != nil {
			return err
		}
		defer repo.Close()
		if change != nil {
			if err := change(ctx, repo); err != nil {
				return err
			}
		}
		status, err := hooks.Inspect(ctx, repo)
		if err != nil {
			return err
		}
		level := ui.Fine
		if !slices.Contains(wanted, status.State) {
			level, a.result = ui.Broken, event.NeedsFixes
		}
		ui.Print(a.console, status, func(p *ui.Page, status hooks.Status) {
			ui.Diagnoses(p, []ui.Diagnosis{{Name: "pre-push", Level: level, Detail: describeHook(status)}})
		})
		return nil
	}
}

func installHook(ctx context.Context, repo *gitx.Repo) error {
	// The name it was run by is often a link, which outlives an upgrade.
	program, err := exec.LookPath(os.Args[0])
	if err != nil {
		return err
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	return hooks.Install(ctx, repo, program)
}

func describeHook(status hooks.Status) string {
	return strings.Join(append([]string{status.Detail}, status.Notes...), "\n")
}

func examineHook(ctx context.Context, e *ralph.Engine) (string, error) {
	status, err := hooks.Inspect(ctx, e.Repo)
	if status.State == hooks.Broken || len(status.Notes) > 0 {
		err = advice{errors.New(describeHook(status))}
	}
	return status.Detail, err
}
