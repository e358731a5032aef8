package cmd

import (
	"embed"

	"github.com/spf13/cobra"
)

// Cobra's own scripts complete after `git-dex`. These do so after `git dex`, and
// ask the same hidden command of cobra's for the candidates.
//
//go:embed completions
var completionScripts embed.FS

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "completion bash|zsh|fish", GroupID: setupGroup,
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"bash", "zsh", "fish"},
		Short: "Print a shell's completion script",
		Long:  "install.sh and the packages install all three. By hand, make the directory first.",
		Example: `  git dex completion bash >~/.local/share/bash-completion/completions/git-dex
  git dex completion zsh >~/.local/share/zsh/site-functions/_git-dex
  git dex completion fish >~/.local/share/fish/vendor_conf.d/git-dex.fish`,
		RunE: func(command *cobra.Command, args []string) error {
			script, err := completionScripts.ReadFile("completions/" + args[0])
			if err == nil {
				_, err = command.OutOrStdout().Write(script)
			}
			return err
		},
	}
}
