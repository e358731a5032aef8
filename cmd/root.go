package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
)

// The sections of the help.
const (
	workGroup  = "work"
	lookGroup  = "look"
	setupGroup = "setup"
)

// rootFlags are those of `git dex <request>`.
type rootFlags struct {
	plan planFlags
	run  runFlags
	file string
	// rounds is the value of -b.
	rounds string
}

func (a *app) root() *cobra.Command {
	var flags rootFlags
	root := &cobra.Command{
		Use:   "git-dex [request]",
		Short: "Turn a request into checked, reviewed commits",
		Long: `Turn a request into checked, reviewed commits, with the coding CLIs that you already have.

With a request, git dex drafts a plan for your approval, has an agent implement each
task group as one commit, runs the checks, reviews the branch, and fixes what it finds.
A request of - is read from standard input. Every long flag also works with one dash.

Exit codes: 0 complete; 1 checks fail or findings block; 2 wrong usage, settings or
input; 3 incomplete; 130 interrupted.`,
		Example: `  git dex "add rate limiting"
  git dex -y --cli codex "add rate limiting"
  git dex run docs/plan.md`,
		Annotations:                map[string]string{cobra.CommandDisplayNameAnnotation: "git dex"},
		Version:                    version,
		Args:                       cobra.ArbitraryArgs,
		SilenceUsage:               true,
		SilenceErrors:              true,
		SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("bare") {
				return a.bareLoop(command, flags, args)
			}
			if err := refuseTypo(command, args); err != nil {
				return err
			}
			if len(args) == 0 && flags.file == "" {
				if flags.run.finalize {
					return a.inRepository(a.onlyFinalize(flags))(command, args)
				}
				return a.withoutRequest(command)
			}
			return a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
				return a.wholeJob(ctx, e, flags, args)
			})(command, args)
		},
	}
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(explainFlag)
	root.SetVersionTemplate("git-dex {{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.output.JSON, "json", false, "print the result as one JSON document")
	root.PersistentFlags().BoolVar(&a.output.Events, "events", false, "print each event as one line of JSON")
	root.PersistentFlags().BoolVar(&a.output.Verbose, "verbose", false, "show commands and what agents say")
	flags.plan.addTo(root)
	flags.run.addTo(root)
	root.Flags().StringVar(&flags.file, "plan", "", "run the plan in this `file` in place of drafting one")
	root.Flags().StringVarP(&flags.rounds, "bare", "b", "", "send the request to a fresh agent `N` times, as git dex loop does")

	root.AddGroup(&cobra.Group{ID: workGroup, Title: "Work:"}, &cobra.Group{ID: lookGroup, Title: "Look:"}, &cobra.Group{ID: setupGroup, Title: "Set up:"})
	root.SetHelpCommandGroupID(setupGroup)
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.sessionCommand(), a.planCommand(), a.runCommand(), a.loopCommand(), a.batchCommand(), a.reviewCommand(), a.finalizeCommand(), a.doneCommand(), a.undoCommand(), a.syncCommand(),
		a.statusCommand(), a.showCommand(), a.runsCommand(), a.logCommand(), a.findingsCommand(), a.scoreCommand(), a.serveCommand(),
		a.initCommand(), a.hooksCommand(), a.rulesCommand(), a.doctorCommand(), a.agentsCommand(), a.boxCommand(), a.cleanCommand(), a.manCommand(), completionCommand(),
	)
	for _, command := range root.Commands() {
		explainArguments(command)
	}
	return root
}

// printHelp starts with what a command does, which cobra leaves out if there is a longer text.
func printHelp(command *cobra.Command, _ []string) {
	text := command.Long
	if command.HasParent() {
		text = strings.TrimSpace(command.Short + ".\n\n" + text)
	}
	fmt.Fprintf(command.OutOrStdout(), "%s\n\n%s", text, command.UsageString())
}

func (a *app) withoutRequest(command *cobra.Command) error {
	if command.Flags().NFlag() > 0 {
		return gitx.Usagef("there is no request; say what to build, as in `git dex \"add rate limiting\"`, or resume with `git dex run`")
	}
	if canHoldSession() {
		return a.session(command)
	}
	return command.Help()
}

func (a *app) wholeJob(ctx context.Context, e *ralph.Engine, flags rootFlags, args []string) (err error) {
	spec := a.spec(e, flags.run)
	if spec.Plan = flags.file; flags.file != "" {
		if len(args) > 0 {
			return gitx.Usagef("give either a request or --plan, not both")
		}
		if flags.plan.amend || flags.plan.name != "" || flags.plan.given("debate") || flags.plan.given("rounds") {
			return gitx.Usagef("--debate, --rounds, --amend and --name are for a request, and --plan runs a file as it is; leave one of them out")
		}
		if flags.plan.dryRun {
			return a.show(ctx, e, flags.file, flags.run.branch)
		}
		return a.report(job.Run(ctx, e, spec))
	}
	if spec.Request, err = flags.plan.request(args, spec.Person); err != nil {
		return err
	}
	if flags.plan.dryRun {
		return a.report(job.Plan(ctx, e, spec.Request))
	}
	return a.report(job.Run(ctx, e, spec))
}
