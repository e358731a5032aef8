package config

import (
	"maps"
	"slices"
	"strings"
)

// DuoFlag is the preset that shares the roles between claude and codex. It has no key, so nothing can remember it.
const DuoFlag = "duo"

// ChosenAgents lists the agents that the user's own settings and flags name, as opposed to the team's.
func (s *Settings) ChosenAgents() []string {
	return slices.Concat(slices.Collect(maps.Values(s.ownAgents)), s.AllowAgents)
}

// noteChoice records a setting of the user's own. One that is overridden chooses nothing.
func (s *Settings) noteChoice(k key, name, value string) {
	if k.name == "dex.cli" || k.name == "dex.role.*.agent" {
		s.ownAgents[k.name+name] = value
	}
}

// applyDuo keeps the model and effort that the settings give to the same agent.
func (s *Settings) applyDuo() {
	for agent, roles := range map[string][]string{
		"claude": {"plan", "verify"},
		"codex":  {"task", "bare", "repair", "resolve", "review", "fix"},
	} {
		s.AllowAgents = append(s.AllowAgents, agent)
		for _, role := range roles {
			specs := []string{s.RoleAgents[role], s.CLI, agent}
			s.RoleAgents[role] = specs[slices.IndexFunc(specs, func(spec string) bool { return strings.HasPrefix(strings.ToLower(spec)+":", agent+":") })]
		}
	}
}

// splitAgents reads lists as people type them: "codex, gemini" is two agents.
func splitAgents(values []string) []string {
	return words(strings.Join(values, " "))
}
