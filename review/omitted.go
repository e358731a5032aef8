package review

import (
	"path"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"git-dex/gitx"
	"git-dex/gitx/lazy"
	"git-dex/ralph/toolchain"
)

// Omitted is a changed file that reviewers are told about, without its text.
type Omitted struct {
	File string `json:"file"`
	// Kind is binary, lockfile or generated.
	Kind  string `json:"kind"`
	Bytes int64  `json:"bytes"`
}

const lockfileKind = "lockfile"

var generatedHeader = lazy.Regexp(`(?m)^\s*(?://|#|/?\*|--|<!--)\s*(?:Code generated .* DO NOT EDIT|@generated\b)`)

// omittedFiles asks only the base what is generated, so that a branch cannot hide its own source.
func omittedFiles(repo *gitx.Repo, base string, changes []gitx.Change, patches map[string]gitx.Patch) map[string]Omitted {
	omitted, rules := map[string]Omitted{}, attributeRules{repo, base, map[string][]gitattributes.MatchAttribute{}}
	starts := func(version gitx.Version, like *regexp.Regexp) bool {
		object, _ := repo.Read(version.Blob, 1024)
		return like.Match(object.Content)
	}
	for _, change := range changes {
		name, deleted := change.New.Path, !change.New.Exists()
		var kind string
		switch {
		case patches[name].Binary:
			kind = "binary"
		case !deleted && change.New.Mode != "100644" && change.New.Mode != change.Old.Mode:
			continue // It became a program, a link or a submodule.
		case toolchain.IsLockfile(name) && toolchain.IsLockfile(change.Old.Path) && (deleted || starts(change.New, lockfileStart())):
			kind = lockfileKind
		case rules.isGenerated(name) && rules.isGenerated(change.Old.Path),
			change.Old.HasContent() && change.Old.Path == name && starts(change.Old, generatedHeader()) && (deleted || starts(change.New, generatedHeader())):
			kind = "generated"
		default:
			continue
		}
		version := change.New
		if !version.Exists() {
			version = change.Old
		}
		object, _ := repo.Stat(version.Blob)
		omitted[name] = Omitted{name, kind, object.Size}
	}
	return omitted
}

// attributeRules reads the .gitattributes files of a commit, which git 2.39 cannot.
type attributeRules struct {
	repo   *gitx.Repo
	commit string
	byDir  map[string][]gitattributes.MatchAttribute
}

func (a attributeRules) in(dir string) []gitattributes.MatchAttribute {
	rules, known := a.byDir[dir]
	if known {
		return rules
	}
	var domain []string
	if dir != "." {
		rules, domain = append(rules, a.in(path.Dir(dir))...), strings.Split(dir, "/")
	}
	object, _ := a.repo.Read(a.commit+":"+path.Join(dir, ".gitattributes"), 1<<20)
	for line := range strings.Lines(string(object.Content)) {
		if !strings.Contains(line, "linguist-generated") {
			continue
		}
		if rule, err := gitattributes.ParseAttributesLine(line, domain, false); err == nil && rule.Pattern != nil {
			rules = append(rules, rule)
		}
	}
	a.byDir[dir] = rules
	return rules
}

func (a attributeRules) isGenerated(file string) (generated bool) {
	for _, rule := range a.in(path.Dir(file)) {
		for _, attribute := range rule.Attributes {
			if attribute.Name() == "linguist-generated" && rule.Pattern.Match(strings.Split(file, "/")) {
				generated = attribute.IsSet() || attribute.Value() == "true"
			}
		}
	}
	return generated
}
