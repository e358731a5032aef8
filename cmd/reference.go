package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// reference is the man page in Markdown: docs/commands.md.
func reference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Commands\n\n`make reference` writes this page from the program's own help, which `git dex COMMAND -h` prints.\n\n")
	page.WriteString("| Command | Does |\n|---|---|\n")
	for _, command := range documented(root) {
		path := command.CommandPath()
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", path, strings.ReplaceAll(path, " ", "-"), tableCell(command.Short))
	}
	page.WriteString("\n## git dex\n\n`git dex [request]`\n")
	describeInMarkdown(&page, root)
	for _, command := range documented(root) {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`\n\n%s.\n", command.CommandPath(), synopsis(command), prose(command.Short))
		describeInMarkdown(&page, command)
	}
	return page.String()
}

func describeInMarkdown(page *strings.Builder, command *cobra.Command) {
	if command.Long != "" {
		page.WriteString("\n" + prose(command.Long) + "\n")
	}
	if command.Example != "" {
		page.WriteString("\n```sh" + strings.ReplaceAll("\n"+command.Example, "\n  ", "\n") + "\n```\n")
	}
	header := "\n| Flag | Does |\n|---|---|\n"
	describeFlags(command, func(spelling, usage string) {
		fmt.Fprintf(page, "%s| `%s` | %s |\n", header, spelling, tableCell(usage))
		header = ""
	})
}

// prose keeps a <placeholder> outside backquotes from being read as HTML.
func prose(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "<", `\<`)
	}
	return strings.Join(parts, "`")
}

func tableCell(text string) string { return strings.ReplaceAll(prose(text), "|", `\|`) }
