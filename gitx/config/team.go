package config

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"git-dex/gitx"
)

// TeamFile holds the settings that a repository shares.
const TeamFile = Dir + "/config"

func teamConfig(ctx context.Context, repo *gitx.Repo) (gitx.Config, error) {
	text, err := ReadCheckoutFile(repo, TeamFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(text, "\u00a0", " ") // Lines copied from a web page have no-break spaces.
	config, err := repo.ParseConfig(ctx, text)
	if failure, ok := errors.AsType[*gitx.Error](err); ok {
		return nil, gitx.Usagef("line %s of %s is not in git-config syntax; write `key = value` under [dex], close each quote, and write a backslash twice",
			regexp.MustCompile(`\d+`).FindString(failure.Stderr), TeamFile)
	} else if err != nil {
		return nil, err
	}
	return config, refuseGarbledCommands(text)
}

// FitsTeamFile refuses commands that the file would not give back as they are: reading it
// undoes what editors and web pages do to text.
func FitsTeamFile(commands ...string) error {
	for _, command := range commands {
		for _, r := range command {
			if fault := map[rune]string{'\r': "a carriage return", '\u00a0': "a no-break space", '\uFFFD': "bytes that are not UTF-8"}[r]; fault != "" {
				return gitx.Usagef("the command %q holds %s, which %s cannot keep; retype it with `git config --replace-all dex.check COMMAND`, or move it into a script", command, fault, TeamFile)
			}
		}
	}
	return nil
}

// refuseGarbledCommands finds shell commands that git would silently read as something else.
// For git, `check = lint; test` is `lint`, which would let failing tests land.
func refuseGarbledCommands(text string) error {
	commandLine := regexp.MustCompile(`(?im)^[ \t]*(?:\[dex\][ \t]*)?(check|setup)[ \t]*(?:$|=((?:\\[\s\S]|.)*))`)
	// Either all in quotes, with any comment, or with no quote, ; or #, up to a comment that the shell would drop too.
	faithful := regexp.MustCompile(`^\s*(?:"(?:\\[\s\S]|[^"\\])*"\s*(?:[;#].*)?|(?:\\[\s\S]|[^"\\;#])*(?:;\s*|\s#.*)?)$`)
	for _, at := range commandLine.FindAllStringSubmatchIndex(text, -1) {
		line, name := strings.Count(text[:at[0]], "\n")+1, text[at[2]:at[3]]
		if at[4] < 0 {
			return gitx.Usagef("line %d of %s has no command; write `%s = COMMAND`, or `%s =` for none", line, TeamFile, name, name)
		}
		value := strings.TrimSpace(text[at[4]:at[5]])
		if plain := strings.Trim(value, "“”‘’"); !strings.HasPrefix(value, plain) {
			return gitx.Usagef("line %d of %s has curly quotes; write: %s = %s", line, TeamFile, name, gitx.QuoteConfig(plain))
		}
		if !faithful.MatchString(" " + value) {
			return gitx.Usagef("on line %d of %s, git would drop the command's quotes, or all that follows its ; or #. Put a comment on its own line, or write: %s = %s",
				line, TeamFile, name, gitx.QuoteConfig(value))
		}
	}
	return nil
}
