package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Choose returns the wanted agent, else the role's, else the default. Its
// errors are all faults in the settings or the plan.
func (c *Caller) Choose(role Role, wanted string) (Spec, error) {
	spec, _, err := c.choose(role, wanted)
	return spec, err
}

func (c *Caller) choose(role Role, wanted string) (Spec, *cli, error) {
	text := cmp.Or(strings.TrimSpace(wanted), c.options.Roles[role], c.options.Default)
	if text == "" {
		var err error
		if text, err = c.firstInstalled(); err != nil {
			return Spec{}, nil, err
		}
	}
	spec, err := ParseSpec(text)
	if err != nil {
		return Spec{}, nil, err
	}
	tool, err := c.lookUp(spec.Name, c.chooser(role, wanted))
	if err != nil {
		return Spec{}, nil, err
	}
	if c.options.Chosen != nil && !slices.Contains(c.Chosen(), NameOf(tool.name)) {
		return Spec{}, nil, fmt.Errorf("%s is installed, but you have not chosen it, so it gets no code: allow it with `git config --add dex.allowAgent %[1]s`, or name another agent", tool.name)
	}
	if c.options.MaxCost > 0 && !tool.reportsCost {
		return Spec{}, nil, fmt.Errorf("%s reports no cost, so dex.maxCost would never stop it: use dex.maxCalls instead", tool.name)
	}
	spec.Name = tool.name
	if err := tool.accepts(spec); err != nil {
		return Spec{}, nil, err
	}
	return spec, tool, nil
}

func (c *Caller) firstInstalled() (string, error) {
	var commands strings.Builder
	for _, tool := range builtIn() {
		if found, err := c.installed(tool.name); found || err != nil {
			return tool.name, err
		}
		commands.WriteString("\n  " + tool.install)
	}
	return "", fmt.Errorf("no coding agent is installed%s: install one, or name your own with dex.agent.<name>.command and --cli%s", c.options.Box.where(), &commands)
}

func (c *Caller) lookUp(name, chooser string) (*cli, error) {
	known := slices.Sorted(maps.Keys(c.options.Custom))
	for _, spelling := range []string{name, strings.ToLower(name)} {
		if command, ok := c.options.Custom[spelling]; ok {
			return custom(spelling, command), nil
		}
	}
	for _, tool := range builtIn() {
		known = append(known, tool.name)
		if !strings.EqualFold(tool.name, name) {
			continue
		}
		if found, err := c.installed(tool.name); err != nil {
			return nil, err
		} else if !found {
			return nil, fmt.Errorf("%s is not installed, or not on PATH%s: run `%s`, or %s", tool.name, c.options.Box.where(), tool.install, advise("choose another agent with --cli", chooser))
		}
		return tool, nil
	}
	slices.Sort(known)
	return nil, fmt.Errorf("unknown agent %q%s: choose one of %s, or define it with `git config dex.agent.<name>.command COMMAND`",
		name, suggestion(name, known), strings.Join(slices.Compact(known), ", "))
}

func suggestion(name string, known []string) string {
	name = strings.ToLower(name)
	edits := func(other string) int { return levenshtein.ComputeDistance(name, other) }
	nearest := slices.MinFunc(known, func(a, b string) int { return edits(a) - edits(b) })
	if edits(nearest) > 2 && !strings.HasPrefix(name, nearest) {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", nearest)
}
