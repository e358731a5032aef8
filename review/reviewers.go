package review

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/gitx/lazy"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
)

//go:embed prompts reviewers
var embedded embed.FS

// builtIn lists the standard reviewers. The first two also review fixes.
var builtIn = []string{"quality", "implementation", "simplification", "testing", "documentation"}

// Reviewer is one point of view.
type Reviewer struct {
	Name, Focus string
	// Paths, if any, limit the files that it reads. They are written as in .gitignore.
	Paths []string
	Agent string
	// definition changes whenever what the reviewer is told does, and then its stored results no longer count.
	definition string
	off        bool
	// last says that it waits for the others and their fixes.
	last bool
}

func (r Reviewer) reads(file string) bool {
	patterns := make([]gitignore.Pattern, len(r.Paths))
	for i, path := range r.Paths {
		patterns[i] = gitignore.ParsePattern(path, nil)
	}
	return len(patterns) == 0 || gitignore.NewMatcher(patterns).Match(strings.Split(file, "/"), false)
}

// Reviewers returns those that are picked by name or, if none is, all that are switched on.
func Reviewers(e *ralph.Engine, picked []string) ([]Reviewer, error) {
	own, err := prompt.ReadFolder(e.Repo, "reviewers")
	if err != nil {
		return nil, err
	}
	names := slices.Clone(builtIn)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range slices.Concat(picked, slices.Collect(maps.Keys(e.Settings.ReviewersOff))) {
		if !slices.Contains(names, name) {
			return nil, gitx.Usagef("there is no reviewer %q; choose from %s, or add .dex/reviewers/%s.md", name, strings.Join(names, ", "), plan.Slug(name))
		}
	}
	var reviewers []Reviewer
	for _, name := range names {
		reviewer, err := define(name, own[name])
		if err != nil {
			return nil, gitx.Usagef(".dex/reviewers/%s.md: %w", name, err)
		}
		if off, isSet := e.Settings.ReviewersOff[name]; isSet {
			reviewer.off = off
		}
		if slices.Contains(picked, name) || len(picked) == 0 && !reviewer.off {
			reviewer.definition = ledger.Digest(append([]string{name, reviewer.Focus, reviewer.Agent, e.Prompts.Standing(), e.Prompts.Brief(agent.Review)}, reviewer.Paths...)...)
			reviewers = append(reviewers, reviewer)
		}
	}
	if len(reviewers) == 0 {
		return nil, gitx.Usagef("every reviewer is switched off; switch one on, as with `git config dex.reviewer.quality.enabled true`")
	}
	if e.Settings.Duo {
		reviewers = append(slices.DeleteFunc(reviewers, isFinal), finalReviewer(e))
	}
	return reviewers, nil
}

// define reads a reviewer's file. A standard reviewer keeps its focus if the file only has settings.
func define(name, text string) (Reviewer, error) {
	reviewer := Reviewer{Name: name}
	focus, err := reviewer.readSettings(text)
	if err != nil {
		return reviewer, err
	}
	if standard, err := embedded.ReadFile("reviewers/" + name + ".md"); err == nil && strings.TrimSpace(focus) == "" {
		focus = string(standard)
	}
	if reviewer.Focus = strings.TrimSpace(focus); reviewer.Focus == "" && !reviewer.off {
		return reviewer, fmt.Errorf("it does not say what %s looks for; write that below its settings", name)
	}
	return reviewer, nil
}

// readSettings reads the lines at the top of the file, in front matter or not, and returns the rest.
// It is no YAML parser, since the obvious `paths: *.go` is not YAML.
func (r *Reviewer) readSettings(text string) (rest string, err error) {
	first, afterFirst, _ := strings.Cut(text, "\n")
	fenced := strings.TrimSpace(first) == "---"
	if rest = text; fenced {
		rest = afterFirst
	}
	for key := ""; rest != ""; {
		line, next, _ := strings.Cut(rest, "\n")
		line = strings.TrimSpace(line)
		value, isItem := strings.CutPrefix(line, "- ")
		switch {
		case fenced && line == "---":
			return next, nil
		case line == "" || fenced && line[0] == '#':
			value = ""
		case !isItem || key == "":
			key, value, _ = strings.Cut(line, ":")
			key = strings.Join(words(key), "")
			if isSetting := slices.Contains([]string{"paths", "path", "agent", "enabled"}, key); !fenced && (!isSetting || !strings.Contains(line, ":")) {
				return rest, nil
			}
		}
		if err := r.set(key, value); err != nil {
			return "", err
		}
		if rest = next; !fenced && line == "" {
			key = ""
		}
	}
	if fenced {
		return "", fmt.Errorf("its front matter has no end; add a line of %q after the settings", "---")
	}
	return "", nil
}

var listedPath = lazy.Regexp(`"[^"]+"|'[^']+'|“[^”]+”|[^\s\p{Z},;]+`)

func (r *Reviewer) set(key, value string) error {
	value, _, _ = strings.Cut(value, " #")
	unquote := func(text string) string { return strings.Trim(strings.TrimSpace(text), "\"'`“”‘’") }
	if value = strings.TrimSpace(value); value == "" {
		return nil
	}
	switch key {
	case "paths", "path":
		if value[0] == '[' && value[len(value)-1] == ']' {
			value = value[1 : len(value)-1]
		}
		if strings.Contains(value, "{") {
			return fmt.Errorf("paths are written as in .gitignore, which has no braces; spell out each pattern of %s", value)
		}
		for _, path := range listedPath().FindAllString(strings.ReplaceAll(value, `\`, "/"), -1) {
			if path = strings.TrimPrefix(unquote(path), "./"); len(r.Paths) == 0 && strings.HasPrefix(path, "!") {
				r.Paths = []string{"*"} // An exception alone would match nothing.
			}
			r.Paths = append(r.Paths, path)
		}
	case "agent":
		r.Agent = unquote(value)
	case "enabled":
		enabled, err := config.ParseBool(unquote(value))
		if err != nil {
			return fmt.Errorf("enabled is %q, but %w", value, err)
		}
		r.off = !enabled
	case "name", "description", "title":
	default:
		return fmt.Errorf("it has the unknown setting %q; use paths, agent or enabled", key)
	}
	return nil
}
