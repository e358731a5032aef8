package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"git-dex/cmd/shell"
	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/event"
)

func (a *app) sessionCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "session", GroupID: workGroup, Args: cobra.NoArgs, SuggestFor: []string{"chat", "shell"},
		Short: "Chat, plan and build in an interactive session",
		Long: `Opens the session that a bare git dex opens on a terminal. Shift-Tab cycles its modes:
chat, planning and execution. /help lists its commands. Flags hold for all of its work.`,
		RunE: func(command *cobra.Command, _ []string) error { return a.session(command) },
	}
	addAgentFlags(command)
	return command
}

func canHoldSession() bool { return ui.IsTerminal(os.Stdin) && ui.IsTerminal(os.Stdout) }

func (a *app) session(command *cobra.Command) error {
	if !canHoldSession() {
		return gitx.Usagef("a session needs a terminal; in a script, give a request, as in `git dex -y \"add rate limiting\"`")
	}
	options := a.engineOptions(command)
	options.Command = "session"
	// An interrupt, as from Ctrl-C in an editor, is the session's to handle.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(command.Context()), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := shell.Run(ctx, shell.Options{
		Engine: options,
		Execute: func(ctx context.Context, host ui.Host, args []string) event.Result {
			return executeHosted(ctx, host, args, typedFlags(command))
		},
	})
	if ctx.Err() != nil {
		return context.Canceled
	}
	return err
}

// executeHosted runs a command line inside a session, whose flags are the defaults.
func executeHosted(ctx context.Context, host ui.Host, args []string, defaults []config.Flag) event.Result {
	a := &app{result: event.Complete, defaults: defaults}
	root := a.root()
	root.SetOut(host)
	root.SetErr(host)
	root.SetArgs(withLongFlags(root, args))
	a.execute(ctx, root, func(output ui.Options) *ui.Console { return ui.NewHostedConsole(output, host) })
	return a.result
}
