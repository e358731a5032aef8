package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (a *app) manCommand() *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use: "man", GroupID: setupGroup, Args: cobra.NoArgs,
		Short:   "Print the man page, which `git dex --help` needs",
		Example: "  git dex man >~/.local/share/man/man1/git-dex.1",
		RunE: func(command *cobra.Command, _ []string) error {
			write := manPage
			if markdown {
				write = reference
			}
			_, err := fmt.Fprint(command.OutOrStdout(), write(command.Root()))
			return err
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print it as Markdown")
	return command
}

// documented lists the commands under the root that are meant for people.
func documented(root *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(allCommands(root)[1:], func(command *cobra.Command) bool { return !command.IsAvailableCommand() })
}

func synopsis(command *cobra.Command) string {
	return command.Parent().CommandPath() + " " + command.Use
}

func manPage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH GIT-DEX 1 \"\" \"git-dex %s\" \"Git Manual\"\n.nh\n.ad l\n.SH NAME\ngit-dex \\- %s\n", version, roff(root.Short))
	page.WriteString(".SH SYNOPSIS\n.B git dex\n[flags] <request>\n.br\n.B git dex\n<command> [flags] [arguments]\n.SH DESCRIPTION\n")
	describeInRoff(&page, root)
	page.WriteString(".SH COMMANDS\n")
	for _, command := range documented(root) {
		fmt.Fprintf(&page, ".SS %s\n%s.\n.PP\n", roff(synopsis(command)), roff(command.Short))
		describeInRoff(&page, command)
	}
	return page.String()
}

func describeInRoff(page *strings.Builder, command *cobra.Command) {
	if command.Long != "" {
		page.WriteString(strings.ReplaceAll(roff(command.Long), "\n\n\\&", "\n.PP\n") + "\n")
	}
	if command.Example != "" {
		page.WriteString(".PP\n.nf\n" + roff(command.Example) + "\n.fi\n")
	}
	describeFlags(command, func(spelling, usage string) {
		fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(spelling), roff(usage))
	})
}

// describeFlags tells how each flag is typed, such as "-m, --message reason", and what it does.
func describeFlags(command *cobra.Command, describe func(spelling, usage string)) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "help" || flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		spelling := "--" + flag.Name
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		// A value that may be left out counts only after an equals sign.
		if value != "" && flag.NoOptDefVal != "" {
			spelling += "[=" + value + "]"
		} else if value != "" {
			spelling += " " + value
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		describe(spelling, usage)
	})
}

// roff keeps text from being read as requests to the formatter.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n\n\\&", "\n", "\n\\&", `"`, `\(dq`, "`", `\(ga`).Replace(text)
}
