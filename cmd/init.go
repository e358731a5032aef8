package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/toolchain"
	"git-dex/ralph/workspace"
)

type initResult struct {
	File    string   `json:"file"`
	Created bool     `json:"created"`
	Checks  []string `json:"checks"`
	Hint    string   `json:"hint,omitempty"`
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", GroupID: setupGroup, Args: cobra.NoArgs, SuggestFor: []string{"config", "setup"},
		Short: "Write a commented .dex/config with the detected checks",
		Long:  "git dex works without it. A file that exists is left as it is.",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			head, err := e.Repo.Head()
			if err != nil {
				return err
			}
			profile, err := e.Detector.Detect(head)
			if err != nil {
				return err
			}
			result := initResult{File: config.TeamFile, Hint: workspace.IncludeHint(ctx, e.Repo)}
			if result.Checks, err = e.SharedChecks(head, nil); err != nil {
				return err
			}
			path := filepath.Join(e.Repo.Root, result.File)
			if _, err := os.Lstat(path); err != nil {
				if err := config.FitsTeamFile(slices.Concat(result.Checks, profile.Setup)...); err != nil {
					return err
				}
			}
			if result.Created, err = create(path, teamConfig(result.Checks, profile)); err != nil {
				return err
			}
			ui.Print(a.console, result, printInit)
			return nil
		}),
	}
}

func create(path, content string) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.WriteString(content)
	return true, errors.Join(err, file.Close())
}

func teamConfig(checks []string, profile toolchain.Profile) string {
	lines := func(prefix string, commands []string, example string) string {
		if len(commands) == 0 {
			return "\t# " + strings.TrimPrefix(prefix, "# ") + gitx.QuoteConfig(example) + "\n"
		}
		var text strings.Builder
		for _, command := range commands {
			text.WriteString("\t" + prefix + gitx.QuoteConfig(command) + "\n")
		}
		return text.String()
	}
	return `# The team's settings for git dex, in git-config syntax. Your own git config and
# flags win over this file. Quote a value that holds ; or #, and write \" for a quote in it.
[dex]
	# Every commit must pass each of these. With none, they are detected.
` + lines("check = ", checks, "make test") + `
	# Installs dependencies, once in each workspace. With none, it is detected.
` + lines("# setup = ", profile.Setup, "make deps") + `
	# The agent, as NAME[:MODEL[:EFFORT]]. With none, it is the first one installed.
	# cli = claude

	# Groups at work at once, and repair attempts after failed checks.
	# jobs = 4
	# maxFixes = 2

	# The branch to review against, and the severity that blocks.
	# baseRef = origin/main
	# failOn = major
`
}

func printInit(p *ui.Page, result initResult) {
	if result.Created {
		p.Linef("Wrote %s; commit it to share it with your team.", result.File)
	} else {
		p.Linef("%s exists, and is left as it is.", result.File)
	}
	for _, check := range result.Checks {
		p.Linef("  check: %s", check)
	}
	if len(result.Checks) == 0 {
		p.Linef("No checks were detected: add your test command there, or nothing tests the agents' commits.")
	}
	if result.Hint != "" {
		p.Linef("%s", result.Hint)
	}
	p.Next(`git dex "your request"`)
}
