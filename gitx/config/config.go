// Package config turns flags, git configuration and the checkout's .dex folder into typed settings.
package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"git-dex/gitx"
)

// Dir is the folder of the team's files in a checkout.
const Dir = ".dex"

// Settings are the effective settings. The keys in keys.go say what each means.
type Settings struct {
	CLI           string
	RoleAgents    map[string]string
	AgentCommands map[string]string
	Timeout       time.Duration
	MaxTime       time.Duration
	Retries       int
	Jobs          int
	MaxFixes      int
	MaxCalls      int
	MaxTokens     int
	MaxCost       float64
	Checks        []string
	// Setup is nil if set-up is to be detected.
	Setup []string
	// BaseRefGiven says that BaseRef comes from a flag.
	BaseRefGiven bool
	BaseRef      string
	FailOn       string
	Sandbox      string
	SandboxAllow []string
	// ReviewersOff holds the reviewers that are switched off.
	ReviewersOff map[string]bool
}

// Flag is a setting given on the command line.
type Flag struct{ Name, Key, Value string }

// Load reads the settings. Flags win over git config, which wins over .dex/config.
func Load(ctx context.Context, repo *gitx.Repo, flags []Flag) (*Settings, error) {
	s := &Settings{
		RoleAgents: map[string]string{}, AgentCommands: map[string]string{}, ReviewersOff: map[string]bool{},
		Timeout: 20 * time.Minute, MaxTime: 2 * time.Hour, Retries: 4, Jobs: 4, MaxFixes: 2, FailOn: "major", Sandbox: "auto",
	}
	team, err := teamConfig(ctx, repo)
	if err != nil {
		return nil, err
	}
	if err := s.applyFile(team, true); err != nil {
		return nil, err
	}
	if err := s.applyFile(repo.Config, false); err != nil {
		return nil, err
	}
	for _, flag := range flags {
		key, name, _ := lookUp(flag.Key)
		s.BaseRefGiven = s.BaseRefGiven || flag.Key == "dex.baseRef"
		if err := key.set(s, name, flag.Value); err != nil {
			return nil, gitx.Usagef("--%s is %q, but %w", flag.Name, flag.Value, err)
		}
	}
	return s, nil
}

func teamConfig(ctx context.Context, repo *gitx.Repo) (gitx.Config, error) {
	text, err := ReadCheckoutFile(repo, filepath.Join(Dir, "config"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	config, err := repo.ParseConfig(ctx, text)
	if failure, ok := errors.AsType[*gitx.Error](err); ok {
		return nil, gitx.Usagef(".dex/config is not in git-config syntax (%s); mend that line: keys go under [dex], and a backslash is written twice", failure.Stderr)
	}
	return config, err
}

// applyFile applies one source. Its lists replace those of earlier sources.
func (s *Settings) applyFile(config gitx.Config, team bool) error {
	replaced := map[string]bool{}
	for _, setting := range config {
		if !team && !isOurs(setting.Key) {
			continue
		}
		where, remedy := "git config", fmt.Sprintf("remove it with `git config --unset-all %s` (add --global if it is there)", setting.Key)
		if team {
			where, remedy = ".dex/config", "edit that file"
		}
		key, name, known := lookUp(setting.Key)
		if !known {
			return gitx.Usagef("%s has the unknown setting %s%s; %s", where, setting.Key, suggestion(setting.Key), remedy)
		}
		if team && key.personal {
			return gitx.Usagef(".dex/config may not set %s, since anyone who can commit could; remove it there and run `git config %s VALUE`", setting.Key, setting.Key)
		}
		if key.list != nil && !replaced[key.name] {
			*key.list(s), replaced[key.name] = []string{}, true
		}
		if err := key.set(s, name, setting.Value); err != nil {
			return gitx.Usagef("%s in %s is %q, but %w; %s", setting.Key, where, setting.Value, err, remedy)
		}
	}
	return nil
}
