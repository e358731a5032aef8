package config

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Patterns are read as the lines of a .gitignore are, but ignore case, as many file systems do.
type Patterns []string

type pattern struct {
	names            []string
	negated, dirOnly bool
}

func parsePattern(text string) (p pattern) {
	text, p.negated = strings.CutPrefix(strings.ToLower(text), "!")
	text, p.dirOnly = strings.CutSuffix(text, "/")
	if !strings.Contains(text, "/") {
		text = "**/" + text
	}
	p.names = strings.Split(path.Clean("/" + strings.ReplaceAll(text, "[!", "[^"))[1:], "/")
	return p
}

// checkPattern refuses what would silently match nothing.
func checkPattern(text string) error {
	for _, slip := range []struct{ form, remedy string }{
		{`, |\{.*,.*\}`, "it must be one pattern; repeat the setting for each"},
		{`\\[\pL\pN.]`, "it must have / between directories"},
		{`^['"“”‘’]`, "it must be written without those quotes"},
		{`\[:\w+:\]`, "named classes are not read; write a range such as [0-9]"},
		{`^!?[./]*$|^~/|(^|/)\.\./`, "it must name paths inside the repository, from its root"},
	} {
		if regexp.MustCompile(slip.form).MatchString(text) {
			return errors.New(slip.remedy)
		}
	}
	for _, name := range parsePattern(text).names {
		if _, err := path.Match(name, ""); err != nil {
			return errors.New(`it is no pattern; close each [, or write \[ for the character`)
		}
	}
	return nil
}

// Matcher returns a test for files. One that mayBeDir, such as a link, also matches if it stands for a directory on the way to a match.
func (all Patterns) Matcher() func(file string, mayBeDir bool) bool {
	var patterns []pattern
	for _, text := range all {
		patterns = append(patterns, parsePattern(text))
	}
	return func(file string, mayBeDir bool) bool {
		names := strings.Split(strings.ToLower(file), "/")
		for depth := 1; depth <= len(names); depth++ {
			for _, p := range slices.Backward(patterns) {
				if (!p.dirOnly || mayBeDir || depth < len(names)) && matchNames(p.names, names[:depth]) {
					if !p.negated {
						return true
					}
					break
				}
			}
		}
		return mayBeDir && slices.ContainsFunc(patterns, func(p pattern) bool {
			lead := p.names[:min(len(names), len(p.names))]
			return !p.negated && len(lead) < len(p.names) && !slices.Contains(lead, "**") && matchNames(lead, names)
		})
	}
}

func matchNames(globs, names []string) bool {
	switch {
	case len(globs) == 0 || len(names) == 0:
		return len(globs) == len(names)
	case globs[0] == "**":
		return len(globs) == 1 || matchNames(globs[1:], names) || matchNames(globs, names[1:])
	}
	matches, _ := path.Match(globs[0], names[0])
	return matches && matchNames(globs[1:], names[1:])
}
