package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/gitx"
)

const asRequest = "If it is a request, put -- before it"

// refuseTypo keeps a mistyped command from being sent to an agent as a request.
func refuseTypo(root *cobra.Command, args []string) error {
	if len(args) == 0 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	word := args[0]
	if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && len(args) == 1 {
		file := gitx.Quote(word)
		return gitx.Usagef("%s is a file; run it as a plan with `git dex run %s`, or read a request from it with `git dex - <%s`", word, file, file)
	}
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsSpace(r) }) || word == "-" {
		return nil
	}
	meant := commandsNear(root, args)
	if word == "amend" && len(args) <= 2 {
		meant = []string{"plan --amend"}
	}
	if len(meant) > 0 {
		return gitx.Usagef("%q is not a command; did you mean `git dex %s`? %s", word, strings.Join(meant, "` or `git dex "), asRequest)
	}
	// A lone word is a guess at a command, unless a flag of the planner's comes with it.
	if len(args) == 1 && !slices.ContainsFunc([]string{"yes", "dry-run", "amend", "name", "debate"}, root.Flags().Changed) {
		return gitx.Usagef("%q is not a command; `git dex -h` lists them. %s", word, asRequest)
	}
	return nil
}

func commandsNear(root *cobra.Command, args []string) []string {
	if len(args) <= 2 {
		return root.SuggestionsFor(args[0])
	}
	// An unquoted sentence starts near some command by chance, so only one slip counts,
	// and only for a command that would take the other words.
	var names []string
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() && command.Runnable() && command.ValidateArgs(args[1:]) == nil {
			names = append(names, command.Name())
		}
	}
	return near(args[0], names, 1)
}

// near returns the names that start with the word, have its letters, or are within so many edits of it.
func near(word string, names []string, edits int) []string {
	letters := func(text string) string { return string(slices.Sorted(slices.Values([]rune(text)))) }
	word = strings.ToLower(word)
	var found []string
	for _, name := range names {
		if letters(name) == letters(word) {
			return []string{name}
		}
		if strings.HasPrefix(name, word) || levenshtein.ComputeDistance(word, name) <= edits {
			found = append(found, name)
		}
	}
	return found
}

// explainFlag says what was probably meant by a flag that the command lacks.
func explainFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if args := command.Flags().Args(); !command.HasParent() && len(args) > 0 {
		if meant := commandsNear(command, args); len(meant) > 0 {
			return fmt.Errorf("%q is not a command (did you mean `git dex %s`?)", args[0], meant[0])
		}
	}
	if strings.ContainsFunc(unknown.GetSpecifiedName()+unknown.GetSpecifiedShortnames(), unicode.IsSpace) {
		return errors.New("a request that starts with a dash needs -- before it")
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if meant := near(unknown.GetSpecifiedName(), names, 2); len(meant) > 0 && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w (did you mean --%s?)", err, strings.Join(meant, " or --"))
	}
	return err
}

// explainArguments is for a mistyped subcommand, and for a request that starts with a command's name, as in `git dex clean up the parser`.
func explainArguments(command *cobra.Command) {
	validate := command.Args
	if validate == nil {
		return
	}
	command.SuggestionsMinimumDistance = 2
	command.Args = func(command *cobra.Command, args []string) error {
		err := validate(command, args)
		if err == nil || len(args) == 0 {
			return err
		}
		if meant := command.SuggestionsFor(args[0]); len(meant) > 0 {
			return fmt.Errorf("%q is not a command (did you mean `%s %s`?)", args[0], command.CommandPath(), meant[0])
		}
		return fmt.Errorf("`%s` does not take %q (if all this is a request, put it in quotes)", command.CommandPath(), strings.Join(args, " "))
	}
}
