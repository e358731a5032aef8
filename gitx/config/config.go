// Package config turns flags, git configuration and the checkout's .dex folder into typed settings.
package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	// SetupCredentials shows set-up the keys and sockets that the sandbox hides.
	SetupCredentials bool
	// ReviewersOff holds the reviewers that are switched off.
	ReviewersOff map[string]bool
	Fallback     []string
	AllowAgents  []string
	Duo          bool
	Notify       string
	Browser      Browser
	// TeamProtect is dex.protect of .dex/config, to which Protect only adds.
	TeamProtect, Protect Patterns
	// Box names the box in use, and is empty for this computer.
	Box   string
	Boxes map[string]*Box

	// Flags are the settings that the command line gave.
	Flags []Flag

	ownAgents map[string]string
}

// AllProtect lists the team's patterns last, where no personal one seems to lift them.
func (s *Settings) AllProtect() []string { return slices.Concat(s.Protect, s.TeamProtect) }

// Flag is a setting given on the command line.
type Flag struct{ Name, Key, Value string }

// Load reads the settings. Flags win over git config, which wins over .dex/config.
func Load(ctx context.Context, repo *gitx.Repo, flags []Flag) (*Settings, error) {
	s := &Settings{
		RoleAgents: map[string]string{}, AgentCommands: map[string]string{}, ReviewersOff: map[string]bool{}, ownAgents: map[string]string{},
		Timeout: 20 * time.Minute, MaxTime: 2 * time.Hour, Retries: 4, Jobs: 4, MaxFixes: 2, FailOn: "major", Sandbox: "auto", Flags: flags,
	}
	team, err := teamConfig(ctx, repo)
	if err != nil {
		return nil, err
	}
	if err := s.applyFile(team, true); err != nil {
		return nil, err
	}
	s.TeamProtect, s.Protect = s.Protect, nil
	if err := s.applyFile(repo.Config, false); err != nil {
		return nil, err
	}
	for _, flag := range flags {
		if flag.Name == DuoFlag {
			s.Duo = true
			continue
		}
		if strings.TrimSpace(flag.Value) == "" {
			return nil, gitx.Usagef("--%s is empty; give it a value, or leave it out", flag.Name)
		}
		key, name, _ := lookUp(flag.Key)
		s.BaseRefGiven = s.BaseRefGiven || flag.Key == "dex.baseRef"
		if err := key.set(s, name, flag.Value); err != nil {
			return nil, gitx.Usagef("--%s is %q, but %w", flag.Name, flag.Value, err)
		}
		s.noteChoice(key, name, flag.Value)
	}
	s.Fallback, s.AllowAgents = splitAgents(s.Fallback), splitAgents(s.AllowAgents)
	if s.Duo {
		s.applyDuo()
	}
	return s, nil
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
			where, remedy = TeamFile, "edit that file"
		}
		key, name, known := lookUp(setting.Key)
		if !known && !isOurs(setting.Key) {
			return gitx.Usagef("%s has %s outside the section [dex]; move it under that line, or remove it", where, setting.Key)
		} else if !known {
			return gitx.Usagef("%s has the unknown setting %s%s; %s", where, setting.Key, suggestion(setting.Key), remedy)
		}
		spelled := strings.Replace(key.name, "*", name, 1)
		if team && key.personal {
			return gitx.Usagef(".dex/config may not set %s, since anyone who can commit could; remove it there and run `git config %s VALUE`", spelled, spelled)
		}
		if key.list != nil && !replaced[key.name] {
			*key.list(s), replaced[key.name] = []string{}, true
		}
		if err := key.set(s, name, setting.Value); err != nil {
			if _, secret := errors.AsType[secretError](err); secret {
				return gitx.Usagef("%s in %s is wrong: %w; %s", spelled, where, err, remedy)
			}
			return gitx.Usagef("%s in %s is %q, but %w; %s", spelled, where, setting.Value, err, remedy)
		}
		if !team {
			s.noteChoice(key, name, setting.Value)
		}
	}
	return nil
}
