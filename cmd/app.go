// Package cmd is the command line: one file a command, which parses, wires and prints.
package cmd

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// version is set by the build.
var version = "unknown"

var exitCodes = map[event.Result]int{event.Complete: 0, event.NeedsFixes: 1, ui.Invalid: 2, event.Incomplete: 3, event.Interrupted: 130}

// app is one invocation.
type app struct {
	output  ui.Options
	console *ui.Console
	result  event.Result
	// command is the one that runs, once cobra has accepted the arguments.
	command *cobra.Command
	// defaults are the flags of the session that the command runs in.
	defaults []config.Flag
}

// Main runs the command line, and returns the exit code.
func Main(args []string) int {
	ctx, stop := interruptible()
	defer stop()
	a := &app{result: event.Complete}
	root := a.root()
	if last := len(args) - 1; isCompleting(args) {
		addCompletions(root)
		root.SetArgs(append(withLongFlags(root, args[:last]), args[last])) // The last word is half typed.
	} else {
		root.SetArgs(withLongFlags(root, args))
	}
	a.execute(ctx, root, ui.NewConsole)
	return exitCodes[a.result]
}

// execute runs the command that the root's arguments name, and reports the error that it ends with, if any.
func (a *app) execute(ctx context.Context, root *cobra.Command, newConsole func(ui.Options) *ui.Console) {
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		for _, flag := range a.defaults {
			if !command.Flags().Changed(flag.Name) {
				_ = command.Flags().Set(flag.Name, flag.Value) // Not every command has the flag.
			}
		}
		a.command, a.console = command, newConsole(a.output)
	}
	command, err := root.ExecuteContextC(ctx)
	if a.command == nil {
		if a.console = newConsole(a.output); err != nil {
			err = gitx.Usagef("%w; see `%s -h`", err, command.CommandPath())
		}
	}
	defer a.console.Close()
	if err != nil {
		problem := ralph.ProblemOf("", err)
		if _, isUsage := errors.AsType[gitx.UsageError](err); isUsage {
			problem.Result = ui.Invalid
		}
		a.result = problem.Result
		a.console.Fail(problem)
	}
}

// interruptible returns a context that the first signal cancels. A second one kills.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		// Git passes on the signal that the terminal sent to both of us, so a second comes at once.
		time.Sleep(time.Second)
		signal.Stop(signals)
	}()
	return ctx, cancel
}

// handler is a command's work in a repository.
type handler func(ctx context.Context, e *ralph.Engine, args []string) error

// inRepository opens the engine with the command's flags, and runs the handler.
func (a *app) inRepository(handle handler) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		e, err := ralph.Open(command.Context(), a.engineOptions(command))
		if err != nil {
			return err
		}
		defer e.Close()
		// --cli is remembered, so it must be right even if each role in use has its own agent.
		if command.Flags().Changed("cli") {
			if err := e.NeedAgent(agent.Task, e.Settings.CLI); err != nil {
				return err
			}
		}
		return handle(command.Context(), e, args)
	}
}

func (a *app) engineOptions(command *cobra.Command) ralph.Options {
	options := ralph.Options{Dir: ".", Command: command.Name(), Flags: settingsFrom(command), Sink: a.console.Show}
	if !command.HasParent() {
		options.Command = "run"
		if flags := command.Flags(); flags.NArg() == 0 && !flags.Changed("plan") && flags.Changed("finalize") {
			options.Command = "finalize"
		} else if flags.Changed("bare") {
			options.Command = "loop"
		}
	}
	options.DryRun, _ = command.Flags().GetBool("dry-run")
	return options
}

// report prints how a job ended, and makes that the exit code.
func (a *app) report(summary job.Summary, err error) error {
	if err == nil {
		a.result, summary.Next = summary.Result, a.next(summary.Next)
		ui.Print(a.console, summary, ui.Summary)
	}
	return err
}

// readRequest joins the words of a request; "-" is standard input.
func readRequest(args []string) (string, error) {
	request := strings.Join(args, " ")
	if request == "-" {
		var err error
		if request, err = config.ReadText(os.Stdin, "the request"); err != nil {
			return "", err
		}
	}
	if request = strings.TrimSpace(request); request == "" {
		return "", gitx.Usagef("the request is empty; say what to build, as in `git dex \"add rate limiting\"`")
	}
	return request, nil
}
