package agent

import (
	"maps"
	"slices"
	"strings"
)

// NameOf is the agent that a spec such as "claude:opus" names.
func NameOf(spec string) string {
	name, _, _ := strings.Cut(spec, ":")
	return strings.ToLower(strings.TrimSpace(name))
}

// Allow adds agents that the user has chosen for this command alone.
func (c *Caller) Allow(specs ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, spec := range specs {
		c.allowed = append(c.allowed, NameOf(spec))
	}
}

// Allowed reports whether the agent was given to Allow.
func (c *Caller) Allowed(spec string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.allowed, NameOf(spec))
}

// Chosen names the agents that may be sent code. A plan or a repository can pick among them, and cannot add one.
func (c *Caller) Chosen() []string {
	o := c.options
	c.mu.Lock()
	names := slices.Concat(c.allowed, o.Chosen, o.Fallback, slices.Collect(maps.Keys(o.Custom)))
	c.mu.Unlock()
	// A box is not opened for the sake of a custom agent.
	if o.Default == "" || slices.Contains(Names(), NameOf(o.Default)) {
		if first, err := c.firstInstalled(); err == nil && (o.Default == "" || NameOf(o.Default) == first) {
			names = append(names, first)
		}
	}
	for i := range names {
		names[i] = NameOf(names[i])
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
