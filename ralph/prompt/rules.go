package prompt

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/agent"
)

// RulesFile is the project's constitution.
const RulesFile = config.Dir + "/rules.md"

// ReadRules returns the checkout's rules, the same however they were saved, or "".
func ReadRules(repo *gitx.Repo) (string, error) {
	text, err := config.ReadCheckoutFile(repo, RulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return PlainRules(text), err
}

// PlainRules drops the blank space that editors add and remove when they save.
func PlainRules(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n")
}

// WriteRules replaces the checkout's rules. It follows no link, which could lead to another of the user's files.
func WriteRules(repo *gitx.Repo, text string) error {
	root, err := os.OpenRoot(repo.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(config.Dir, 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(RulesFile+".new", []byte(text+"\n"), 0o666); err != nil {
		return err
	}
	return root.Rename(RulesFile+".new", RulesFile)
}

// heading opens a role's prompt. It is in no template, so that no brief of the user's replaces it.
func (l *Library) heading(role agent.Role) string {
	var text strings.Builder
	if standing := l.Standing(); standing != "" {
		text.WriteString("# The project's rules\n\nThese bind everything that follows.\n\n" + standing + "\n\n")
		switch role {
		case agent.Review:
			text.WriteString("Check the change against these rules, whatever your focus. Report a breach as a finding, major or worse, and quote the rule.\n\n")
		case agent.Verify, agent.Fix:
			text.WriteString("A breach of these rules is a real fault, even where the code works.\n\n")
		}
	}
	if len(l.Protected) > 0 {
		text.WriteString("# Protected paths\n\nOnly a person may add, edit, delete, rename or change the mode of a path that matches these .gitignore patterns. " +
			"An agent's commit that does so never lands.\n\n    " + strings.Join(l.Protected, "\n    ") + "\n\n")
	}
	return text.String()
}
