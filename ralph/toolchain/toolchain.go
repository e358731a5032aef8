// Package toolchain reads from a commit how its project is set up and checked.
package toolchain

import (
	"path"
	"slices"
	"strings"
	"sync"

	"git-dex/gitx"
)

// Profile is what a commit's files imply.
type Profile struct {
	Checks []string
	// Setup installs dependencies. It is due again when Inputs changes.
	Setup []string
	// Inputs lists the blobs of the files that name dependencies.
	Inputs []string
	// Imports lists the directories that hold installable Python code.
	Imports []string
	// Caches lists paths of build output that is safe to keep between commits.
	Caches []string
}

// Detector detects profiles, and remembers them by tree.
type Detector struct {
	Repo *gitx.Repo
	// Setup, unless nil, replaces the detected set-up.
	Setup []string

	seen   sync.Map // tree id to Profile
	inputs sync.Map // tree id to []string
}

// Detect looks for projects at the top of a commit or, if there is none, one folder down.
func (d *Detector) Detect(commit string) (Profile, error) {
	tree, err := d.Repo.TreeOf(commit)
	if err != nil {
		return Profile{}, err
	}
	profile, entries, err := d.detectIn(tree)
	if err != nil {
		return Profile{}, err
	}
	if len(profile.Checks)+len(profile.Setup) == 0 {
		for _, entry := range entries {
			if !entry.IsDir() || entry.Name[0] == '.' || slices.Contains(notProjects, entry.Name) {
				continue
			}
			inner, err := d.detectBelow(entry.ID)
			if err != nil {
				return Profile{}, err
			}
			profile.addBelow(entry.Name, inner)
		}
	}
	if d.Setup != nil {
		profile.Setup = d.Setup
	}
	if len(profile.Setup) > 0 {
		profile.Inputs = slices.Concat(d.manifests(tree), d.scripts(tree))
	}
	return profile, nil
}

var notProjects = []string{"vendor", "node_modules", "third_party", "testdata", "fixtures", "examples", "example", "docs", "doc"}

func (d *Detector) detectBelow(tree string) (Profile, error) {
	if profile, ok := d.seen.Load(tree); ok {
		return profile.(Profile), nil
	}
	profile, _, err := d.detectIn(tree)
	if err == nil {
		d.seen.Store(tree, profile)
	}
	return profile, err
}

func (d *Detector) detectIn(tree string) (Profile, []gitx.TreeEntry, error) {
	entries, err := d.Repo.ListTree(tree, "")
	if err != nil {
		return Profile{}, nil, err
	}
	var profile Profile
	dir := folder{d.Repo, entries}
	// Go and Cargo fetch what they need as they build, so they have no set-up.
	// `go vet` and `go test` fail in a module that has no package yet.
	if dir.has("go.mod") && dir.hasAnywhere("*.go") {
		profile.Checks = append(profile.Checks, "go vet ./...", "go build ./...", "go test ./...")
	}
	if dir.has("Cargo.toml") {
		scope := ""
		if strings.Contains(dir.read("Cargo.toml"), "[workspace]") {
			scope = " --workspace"
		}
		profile.Checks = append(profile.Checks, "cargo check"+scope, "cargo test"+scope)
		profile.Caches = append(profile.Caches, "target")
	}
	profile.addNode(dir)
	profile.addPython(dir, d.Setup == nil)
	return profile, entries, nil
}

func (p *Profile) addBelow(dir string, inner Profile) {
	enter := "cd " + gitx.Quote("./"+dir) + " && "
	for _, command := range inner.Checks {
		p.Checks = append(p.Checks, enter+command)
	}
	for _, command := range inner.Setup {
		p.Setup = append(p.Setup, enter+command)
	}
	for _, cache := range inner.Caches {
		p.Caches = append(p.Caches, dir+"/"+cache)
	}
	for _, imports := range inner.Imports {
		p.Imports = append(p.Imports, path.Join(dir, imports))
	}
}

// IsLockfile reports whether a tool writes this file to pin dependencies.
func IsLockfile(file string) bool {
	return slices.Contains([]string{
		"go.sum", "go.work.sum", "Cargo.lock", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
		"deno.lock", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "Gemfile.lock", "composer.lock", "mix.lock", "flake.lock",
		"pubspec.lock", "Podfile.lock", "Package.resolved", "packages.lock.json", "gradle.lockfile", ".terraform.lock.hcl",
	}, path.Base(file))
}

// folder is one directory of a commit.
type folder struct {
	repo    *gitx.Repo
	entries []gitx.TreeEntry
}

func (f folder) find(patterns ...string) (gitx.TreeEntry, bool) {
	for _, entry := range f.entries {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, entry.Name); matched {
				return entry, true
			}
		}
	}
	return gitx.TreeEntry{}, false
}

func (f folder) has(patterns ...string) bool {
	_, found := f.find(patterns...)
	return found
}

func (f folder) hasAnywhere(pattern string) bool {
	return f.has(pattern) || slices.ContainsFunc(f.entries, func(entry gitx.TreeEntry) bool {
		return entry.IsDir() && entry.Name[0] != '.' && f.open(entry).hasAnywhere(pattern)
	})
}

// read returns "" for a file that is missing.
func (f folder) read(name string) string {
	entry, _ := f.find(name)
	object, _ := f.repo.Read(entry.ID, 1<<20)
	return strings.TrimPrefix(string(object.Content), "\uFEFF")
}

// sub returns an empty folder for one that is missing.
func (f folder) sub(name string) folder {
	entry, found := f.find(name)
	if !found {
		return folder{repo: f.repo}
	}
	return f.open(entry)
}

func (f folder) open(entry gitx.TreeEntry) folder {
	entries, _ := f.repo.ListTree(entry.ID, "")
	return folder{f.repo, entries}
}
