package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// withLongFlags turns -name into --name, since pflag would read -base-ref as -b ase-ref.
// It does the same for the dashes that a word processor makes of two hyphens.
func withLongFlags(root *cobra.Command, args []string) []string {
	noValue := &pflag.Flag{NoOptDefVal: "true"}
	long := map[string]*pflag.Flag{"help": noValue, "version": noValue}
	short := map[string]*pflag.Flag{"-h": noValue, "-v": noValue}
	for _, command := range allCommands(root) {
		for _, flags := range []*pflag.FlagSet{command.Flags(), command.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) { long[flag.Name], short["-"+flag.Shorthand] = flag, flag })
		}
	}
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word := strings.TrimLeft(args[i], "-–—")
		if word == args[i] || word == "" {
			continue
		}
		name, _, hasValue := strings.Cut(word, "=")
		flag := short["-"+name]
		if flag != nil {
			args[i] = "-" + word
		} else if flag = long[name]; flag != nil || args[i][0] == '-' && isWord(name) {
			args[i] = "--" + word
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++ // The next word is its value, whatever it looks like.
		}
	}
	return args
}

// isWord tells a mistyped long flag from a short one with its value, such as -b3.
func isWord(name string) bool {
	return len(name) > 2 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""
}

func allCommands(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, sub := range command.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}
