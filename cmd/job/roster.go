package job

import (
	"context"
	"maps"
	"slices"
	"sync"

	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/place"
	"git-dex/ralph/score"
)

// Roster is every agent that git-dex knows of.
type Roster struct {
	Agents []Member `json:"agents"`
	// Faults say why a role or a fallback has no agent.
	Faults []string `json:"faults,omitempty"`
}

// Member is one agent, what it does here, and how it has done.
type Member struct {
	agent.Info
	Installed bool   `json:"installed"`
	Version   string `json:"version"`
	Custom    bool   `json:"custom"`
	// Chosen says that it may be sent code.
	Chosen   bool         `json:"chosen"`
	Roles    []agent.Role `json:"roles"`
	Fallback bool         `json:"fallback"`
	Score    score.Score  `json:"score"`
}

// Agents lists the user's own agents, then the built-in ones. It runs none but to ask its version.
func Agents(ctx context.Context, e *ralph.Engine) (Roster, error) {
	board, err := score.Read(ctx, e)
	if err != nil {
		return Roster{}, err
	}
	// No code is in play, and some CLIs write to their home even for this.
	local, err := place.NewLocal(ctx, place.Options{Sandbox: "off", Env: e.Repo.Env})
	if err != nil {
		return Roster{}, err
	}
	var r Roster
	for _, name := range slices.Sorted(maps.Keys(e.Settings.AgentCommands)) {
		r.Agents = append(r.Agents, Member{Info: agent.Info{Name: name}, Installed: true, Custom: true})
	}
	for _, info := range agent.Installed(e.Repo.Env) {
		if e.Settings.AgentCommands[info.Name] == "" {
			r.Agents = append(r.Agents, Member{Info: info, Installed: info.Path != ""})
		}
	}
	var probes sync.WaitGroup
	for i := range r.Agents {
		m := &r.Agents[i]
		m.Chosen, m.Roles, m.Score = slices.Contains(e.Agents.Chosen(), agent.NameOf(m.Name)), []agent.Role{}, board.Of(m.Name)
		if m.Path != "" {
			probes.Go(func() { m.Version = m.Info.Version(ctx, local) })
		}
	}
	probes.Wait()
	for _, role := range agent.Roles() {
		if m := r.member(e.Agents.Choose(role, "")); m != nil {
			m.Roles = append(m.Roles, role)
		}
	}
	for _, spare := range e.Settings.Fallback {
		if m := r.member(e.Agents.Choose(agent.Task, spare)); m != nil {
			m.Fallback = true
		}
	}
	return r, context.Cause(ctx)
}

// member finds an agent that was chosen, or notes why none was.
func (r *Roster) member(spec agent.Spec, fault error) *Member {
	if fault == nil {
		return &r.Agents[slices.IndexFunc(r.Agents, func(m Member) bool { return m.Name == spec.Name })]
	}
	if !slices.Contains(r.Faults, fault.Error()) {
		r.Faults = append(r.Faults, fault.Error())
	}
	return nil
}
