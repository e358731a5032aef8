package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-dex/gitx/config"
)

// settingKey is the annotation that ties a flag to its setting, which parses it.
const settingKey = "setting"

func addSetting(command *cobra.Command, name, key, usage string) {
	command.Flags().String(name, "", usage)
	_ = command.Flags().SetAnnotation(name, settingKey, []string{key})
}

func settingsFrom(command *cobra.Command) []config.Flag {
	var flags []config.Flag
	command.Flags().Visit(func(flag *pflag.Flag) {
		if key := flag.Annotations[settingKey]; key != nil {
			flags = append(flags, config.Flag{Name: flag.Name, Key: key[0], Value: flag.Value.String()})
		}
	})
	if noFix, _ := command.Flags().GetBool("no-fix"); noFix {
		flags = append(flags, config.Flag{Name: "no-fix", Key: "dex.maxFixes", Value: "0"})
	}
	if duo, _ := command.Flags().GetBool(config.DuoFlag); duo {
		flags = append(flags, config.Flag{Name: config.DuoFlag})
	}
	return flags
}

// addAgentFlags adds the flags of every command that calls agents.
func addAgentFlags(command *cobra.Command) {
	addSetting(command, "cli", "dex.cli", "the `agent`, as NAME[:MODEL[:EFFORT]]; remembered for this repository")
	addDuoFlag(command)
	addSetting(command, "timeout", "dex.timeout", "end an agent that is silent for this `time` (default 20m); remembered")
	addSetting(command, "max-time", "dex.maxTime", "end one call or check after this `time` (default 2h)")
	addSetting(command, "retries", "dex.retries", "retry a transient failure `N` times (default 4)")
	addSetting(command, "max-calls", "dex.maxCalls", "stop, ready to resume, after `N` agent calls")
	addSetting(command, "max-tokens", "dex.maxTokens", "stop, ready to resume, after `N` tokens")
	addSetting(command, "max-cost", "dex.maxCost", "stop, ready to resume, after this many `dollars`")
	command.Flags().Bool("browser", false, "give agents a real browser, and keep their screenshots")
	_ = command.Flags().SetAnnotation("browser", settingKey, []string{"dex.browser"})
	addSandboxFlag(command)
	addBoxFlag(command)
}

func addDuoFlag(command *cobra.Command) {
	command.Flags().Bool(config.DuoFlag, false, "claude plans, codex implements and reviews, claude has the last word")
}

func addSandboxFlag(command *cobra.Command) {
	addSetting(command, "sandbox", "dex.sandbox", "the `mechanism`: auto, bubblewrap, landlock or off (default auto)")
}

func addBoxFlag(command *cobra.Command) {
	addSetting(command, "box", "dex.box", "run agents and checks in the box of this `name`, or local")
}

func addBaseFlag(command *cobra.Command) {
	addSetting(command, "base-ref", "dex.baseRef", "the `ref` that the branch is measured against")
}

// addLandingFlags adds the flags of every command that lands commits.
func addLandingFlags(command *cobra.Command, allowFailing *bool) {
	addSetting(command, "max-fixes", "dex.maxFixes", "repair failing checks `N` times (default 2)")
	addAllowFailingFlag(command, allowFailing)
}

func addAllowFailingFlag(command *cobra.Command, allowFailing *bool) {
	command.Flags().BoolVar(allowFailing, "allow-failing", false, "go on although checks fail before any work")
}

func addReviewFlags(command *cobra.Command, reviewers *[]string) {
	addBaseFlag(command)
	addSetting(command, "fail-on", "dex.failOn", "the `severity` that blocks: critical, major or minor (default major)")
	addSetting(command, "jobs", "dex.jobs", "make `N` review calls at once, and at least one for each reviewer (default 4)")
	command.Flags().StringSliceVar(reviewers, "reviewers", nil, "use only these reviewers, as in `a,b`")
}

// reviewerNames tidies names as people type them.
func reviewerNames(typed []string) []string {
	return strings.Fields(strings.ToLower(strings.Join(typed, " ")))
}
