package cmd

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/review"
)

// isCompleting reports whether a shell is asking for candidates.
func isCompleting(args []string) bool {
	return len(args) > 1 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
}

// addCompletions completes each argument and flag by what its help calls it.
func addCompletions(root *cobra.Command) {
	listed := regexp.MustCompile(`: ((?:\w+, )+\w+) or (\w+)`)
	for _, command := range allCommands(root) {
		if command.ValidArgs == nil {
			command.ValidArgsFunction = completeArguments
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			kind, usage := pflag.UnquoteUsage(flag)
			complete := completeKinds(kind)
			if match := listed.FindStringSubmatch(usage); match != nil {
				complete = cobra.FixedCompletions(append(strings.Split(match[1], ", "), match[2]), cobra.ShellCompDirectiveNoFileComp)
			}
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // It fails only for an unknown or repeated flag.
		})
	}
}

func completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 && !strings.Contains(command.Use, "...") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	kinds := strings.FieldsFunc(strings.ToLower(command.Use), func(r rune) bool { return !unicode.IsLetter(r) })[1:]
	switch command.Name() { // Both call their argument ID.
	case "dismiss":
		kinds = []string{"finding"}
	case "done":
		kinds = []string{"group"}
	}
	return completeKinds(kinds...)(command, args, typed)
}

// completeKinds offers the values of these kinds. A fault, such as being outside a repository, means no values.
func completeKinds(kinds ...string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (values []string, directive cobra.ShellCompDirective) {
		if !slices.Contains(kinds, "file") {
			directive = cobra.ShellCompDirectiveNoFileComp
		}
		if slices.Contains(kinds, "agent") {
			values = agent.Names()
		} else if e, err := ralph.Open(command.Context(), ralph.Options{Dir: ".", Sink: func(event.Event) {}}); err == nil {
			defer e.Close()
			for _, kind := range kinds {
				values = append(values, valuesOf(command, e, kind)...)
			}
		}
		return slices.DeleteFunc(values, func(value string) bool { return !strings.HasPrefix(value, typed) }), directive
	}
}

func valuesOf(command *cobra.Command, e *ralph.Engine, kind string) (values []string) {
	ctx := command.Context()
	switch kind {
	case "plan":
		values, _ = e.PlanNames()
	case "run":
		runs, _ := e.Runs(20, func(string) bool { return true })
		for _, run := range runs {
			values = append(values, described(ralph.ShortRunID(run.ID), run.Command))
		}
	case "group":
		name, _ := command.Flags().GetString("plan")
		if choice, err := e.ChoosePlan(ctx, name); err == nil {
			status, _ := e.Status(ctx, choice.Stored, "")
			for _, group := range status.Groups {
				values = append(values, described(group.ID, group.Title))
			}
		}
	case "finding":
		values = openFindings(ctx, e)
	case "branch":
		values = refNames(ctx, e.Repo, "refs/heads/")
	case "ref", "commit", "revisions":
		values = refNames(ctx, e.Repo, "refs/heads/", "refs/remotes/", "refs/tags/")
	case "remote":
		values, _ = e.Repo.Remotes(ctx)
	}
	return values
}

func openFindings(ctx context.Context, e *ralph.Engine) (ids []string) {
	at, err := review.RangeOf(ctx, e, "")
	if err != nil {
		return nil
	}
	stored, _ := review.Last(ctx, e, at)
	for _, finding := range stored.Findings {
		if finding.Status == review.Open {
			ids = append(ids, described(finding.ID, finding.Title))
		}
	}
	return ids
}

func refNames(ctx context.Context, repo *gitx.Repo, spaces ...string) (names []string) {
	refs, _ := repo.Refs(ctx, spaces...)
	for _, ref := range refs {
		names = append(names, strings.SplitN(ref.Name, "/", 3)[2])
	}
	return names
}

// described joins a value and a text, which an agent may have written, into one harmless line.
func described(value, text string) string {
	return cobra.CompletionWithDesc(value, strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}
