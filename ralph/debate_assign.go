package ralph

import (
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx/lazy"
	"git-dex/ralph/agent"
	"git-dex/ralph/plan"
)

var agentLine = lazy.Regexp(`(?im)^[ \t*_+-]*agent[*_]*:.*\n?`)

// assign gives every group that is still to do to one of the debaters, with that debater's model and effort.
// A group that names nobody goes to the first: no call is spent on so small a lapse.
func assign(proposed proposal, debaters []string, done []plan.Group) (proposal, error) {
	var text strings.Builder
	rest, wanted := proposed.text, map[string]string{}
	for _, group := range proposed.plan.Groups {
		if group.Ticked || slices.ContainsFunc(done, func(landed plan.Group) bool { return landed.Covers(group) }) {
			continue
		}
		debater, ok := debaterFor(group.Agent, debaters)
		if !ok {
			return proposal{}, fmt.Errorf("task %s goes to %s; give it to %s", group.ID, group.Agent, strings.Join(debaters, " or "))
		}
		wanted[group.ID] = debater
		body := strings.TrimSpace(group.Body)
		if before, after, found := strings.Cut(rest, body); found && group.Agent != debater {
			heading, section, _ := strings.Cut(body, "\n")
			if group.Agent != "" {
				section = agentLine().ReplaceAllString(section, "")
			}
			text.WriteString(before + strings.TrimSpace(heading+"\nAgent: "+debater+"\n"+section))
			rest = after
		}
	}
	text.WriteString(rest)
	parsed, err := plan.Parse([]byte(text.String()))
	if err != nil {
		return proposal{}, err
	}
	for _, group := range parsed.Groups {
		if debater, open := wanted[group.ID]; open && group.Agent != debater {
			return proposal{}, fmt.Errorf("task %s needs a heading, and under it the line `Agent: %s`", group.ID, debater)
		}
	}
	return proposal{plan: parsed, text: text.String()}, nil
}

// debaterFor finds the debater that a group's Agent line means.
func debaterFor(named string, debaters []string) (string, bool) {
	if named == "" {
		return debaters[0], true
	}
	spec, _ := agent.ParseSpec(named)
	at := slices.IndexFunc(debaters, func(debater string) bool { return strings.EqualFold(debater, spec.String()) })
	if at < 0 {
		at = slices.IndexFunc(debaters, func(debater string) bool {
			name, _, _ := strings.Cut(debater, ":")
			return strings.EqualFold(name, spec.Name)
		})
	}
	return debaters[max(at, 0)], at >= 0
}
