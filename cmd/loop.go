package cmd

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
)

func (a *app) loopCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use: "loop N <request>", GroupID: workGroup,
		Short: "Send a request to a fresh agent N times, with no plan",
		Long: `Each round gives the same request to a fresh agent, and lands what it changed as one
commit once the checks pass. The loop stops early when the agent says that nothing is
left, or after two rounds in a row that land nothing. There is no plan and no review.

The branch is chosen as by run. A request of - is read from standard input.`,
		Example: `  git dex loop 5 "raise the test coverage of the parser"
  git dex -b 20 - <PROMPT.md`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
			return a.loop(ctx, e, flags, optional(args), args[min(1, len(args)):])
		}),
	}
	addAgentFlags(command)
	addLandingFlags(command, &flags.allowFailing)
	addBranchFlag(command, &flags.branch)
	command.Flags().BoolVarP(&flags.yes, "yes", "y", false, "ask nothing")
	command.Flags().BoolVar(&flags.noFix, "no-fix", false, "report failing checks, and repair none")
	return command
}

// bareLoop is `git dex -b N <request>`.
func (a *app) bareLoop(root *cobra.Command, flags rootFlags, args []string) (err error) {
	loop := a.loopCommand()
	root.Flags().Visit(func(flag *pflag.Flag) {
		if name := flag.Name; name != "bare" && name != "no-review" && loop.Flags().Lookup(name) == nil && root.PersistentFlags().Lookup(name) == nil {
			err = gitx.Usagef("-b only runs rounds, so --%s does not apply; leave one of them out", name)
		}
	})
	if err != nil {
		return err
	}
	return a.inRepository(func(ctx context.Context, e *ralph.Engine, args []string) error {
		return a.loop(ctx, e, flags.run, flags.rounds, args)
	})(root, args)
}

func (a *app) loop(ctx context.Context, e *ralph.Engine, flags runFlags, count string, words []string) error {
	rounds, err := strconv.Atoi(count)
	if err != nil || rounds < 1 {
		return gitx.Usagef("a loop needs its number of rounds, 1 or more, before the request, as in `git dex loop 5 \"fix the lint warnings\"`; got %.40q", count)
	}
	typed := strings.Join(words, " ")
	if info, err := os.Stat(typed); err == nil && info.Mode().IsRegular() {
		return gitx.Usagef("%s is a file; read the request from it with `git dex loop %d - <%s`", typed, rounds, gitx.Quote(typed))
	}
	request, err := readRequest(words)
	if err != nil {
		return err
	}
	return a.report(job.Loop(ctx, e, ralph.LoopRequest{
		Request: request, Typed: typed, Rounds: rounds, Branch: flags.branch, Lenient: a.leniency(flags.allowFailing, !flags.yes),
	}))
}
