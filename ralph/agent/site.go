package agent

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"git-dex/ralph/place"
)

// Distant is a Site that may be on another machine, where this one's disk says nothing about its files.
type Distant interface {
	InBox() bool
	// Share makes the commits that a prompt names readable there.
	Share(ctx context.Context, prompt string) error
	// Tracked tells whether the site's commit has a path, and whether the way to it leads through a link.
	Tracked(file string) (found, linked bool)
}

// distant returns nil for a site on this machine.
func distant(site Site) Distant {
	if far, ok := site.(Distant); ok && far.InBox() {
		return far
	}
	return nil
}

// defuseAt is defuse for a site anywhere.
func defuseAt(site Site, prompt string) string {
	far := distant(site)
	if far == nil {
		return defuse(prompt, site.Dir())
	}
	return defuseBy(prompt, func(name string) bool {
		if plainlyOutside(name) {
			return true
		}
		_, linked := far.Tracked(name)
		return linked
	})
}

func plainlyOutside(name string) bool { return strings.HasPrefix(name, "~") || !filepath.IsLocal(name) }

// spareInstructions is the function of that name, for a site anywhere.
func (l launch) spareInstructions() string {
	if l.far == nil {
		return spareInstructions(l.dir)
	}
	own, _ := l.far.Tracked("CLAUDE.md")
	if spare, linked := l.far.Tracked("AGENTS.md"); own || !spare || linked {
		return ""
	}
	return path.Join(l.dir, "AGENTS.md")
}

// installed reports whether a built-in CLI is where the calls run.
func (c *Caller) installed(name string) (bool, error) {
	if c.options.Box == nil {
		return place.LookPath(c.options.Env, name) != "", nil
	}
	return c.options.Box.Has(name)
}

// Box is where the calls run, if not on this machine.
type Box struct {
	Name string
	// Has looks for a built-in CLI there.
	Has func(name string) (bool, error)
}

// where ends a sentence about what is installed.
func (b *Box) where() string {
	if b == nil {
		return ""
	}
	return " in the box " + b.Name
}

// Names lists the built-in CLIs.
func Names() []string {
	var names []string
	for _, tool := range builtIn() {
		names = append(names, tool.name)
	}
	return names
}
