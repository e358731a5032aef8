package cmd

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/gitx"
	"git-dex/gitx/config"
)

// notRepeated are the flags that hold for one command only. --yes would approve what nobody has seen, --force
// would pay for a review twice, and the others shape the output. A budget is repeated: without it there is no cap.
var notRepeated = []string{"yes", "force", "dry-run", "describe", "format", "json", "events", "verbose"}

// typedFlags returns the flags that the command was given.
func typedFlags(command *cobra.Command) (typed []config.Flag) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		typed = append(typed, config.Flag{Name: flag.Name, Value: value})
	})
	return typed
}

// next completes a suggested command with the flags of this one.
func (a *app) next(suggested string) string { return a.repeatFlags(suggested, typedFlags(a.command)) }

// repeatFlags adds to a suggested command each of the flags that it takes and lacks, so that it goes on with the same job.
func (a *app) repeatFlags(suggested string, flags []config.Flag) string {
	before, line, _ := strings.Cut(suggested, "git dex ")
	words, _ := shellquote.Split(line)
	command := a.command.Root()
	for _, word := range words {
		at := slices.IndexFunc(command.Commands(), func(sub *cobra.Command) bool { return sub.Name() == word })
		if at < 0 {
			break
		}
		command = command.Commands()[at]
	}
	if !command.HasParent() {
		return suggested
	}
	var added []string
	for _, typed := range flags {
		switch flag, spelling := command.Flags().Lookup(typed.Name), "--"+typed.Name; {
		case flag == nil || slices.Contains(notRepeated, typed.Name) || slices.Contains(words, spelling):
		case flag.NoOptDefVal == "":
			added = append(added, spelling, typed.Value)
		case flag.NoOptDefVal == typed.Value:
			added = append(added, spelling)
		default:
			added = append(added, spelling+"="+typed.Value)
		}
	}
	at := len(words)
	if command.Name() == "loop" { // Its request may follow a --.
		at = 2
	}
	return before + "git dex " + gitx.Quote(slices.Insert(words, at, added...)...)
}
