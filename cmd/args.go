package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/gitx"
)

// withLongFlags turns -name into --name for every long flag, since pflag would read -base-ref as -b ase-ref.
func withLongFlags(root *cobra.Command, args []string) []string {
	long, short := map[string]*pflag.Flag{"help": {NoOptDefVal: "true"}, "version": {NoOptDefVal: "true"}}, map[string]*pflag.Flag{}
	for _, command := range allCommands(root) {
		for _, flags := range []*pflag.FlagSet{command.Flags(), command.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) { long[flag.Name], short["-"+flag.Shorthand] = flag, flag })
		}
	}
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if len(args[i]) < 2 || args[i][0] != '-' {
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := short[args[i]]
		if flag == nil {
			if flag = long[name]; flag != nil && args[i][1] != '-' {
				args[i] = "-" + args[i]
			}
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++ // The next word is its value, whatever it looks like.
		}
	}
	return args
}

func allCommands(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, sub := range command.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

// refuseTypo keeps a mistyped command from being sent to an agent as a request.
func refuseTypo(root *cobra.Command, args []string) error {
	if len(args) == 0 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	word := args[0]
	// In an unquoted sentence, a short first word is near some command by chance.
	if word == "-" || word == "" || strings.ContainsAny(word, " \t\n") || len(args) > 2 && len(word) < 5 {
		return nil
	}
	if suggestions := root.SuggestionsFor(word); len(suggestions) > 0 {
		return gitx.Usagef("%q is not a command; did you mean `git dex %s`? If it is a request, put -- before it",
			word, strings.Join(suggestions, "` or `git dex "))
	}
	return nil
}
