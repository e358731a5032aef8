package toolchain

import (
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
)

func namesDependencies(file string) bool {
	return IsLockfile(file) || strings.Contains(file, "requirements") && path.Ext(file) == ".txt" || slices.Contains([]string{
		"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml", "schema.prisma",
		"pyproject.toml", "setup.py", "setup.cfg", "constraints.txt", "uv.toml", ".python-version", "Pipfile", "environment.yml",
		"Gemfile", "composer.json", "mix.exs", "pubspec.yaml",
	}, file)
}

// manifests lists the files that name dependencies, at any depth.
func (d *Detector) manifests(tree string) []string {
	return d.Repo.Find(tree, func(entry gitx.TreeEntry) bool {
		if entry.IsDir() {
			return entry.Name == "requirements" || entry.Name == "patches"
		}
		return namesDependencies(entry.Name)
	}, &d.inputs)
}

// scripts lists the blobs of the files that the user's own set-up commands name.
func (d *Detector) scripts(tree string) []string {
	var blobs []string
	for _, word := range strings.FieldsFunc(strings.Join(d.Setup, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()='\"", r) }) {
		if word == "make" {
			word = "Makefile"
		}
		dir := folder{repo: d.Repo}
		dir.entries, _ = d.Repo.ListTree(tree, "")
		parts := strings.Split(path.Clean(word), "/")
		for _, part := range parts[:len(parts)-1] {
			dir = dir.sub(part)
		}
		if entry, found := dir.find(parts[len(parts)-1]); found && !entry.IsDir() {
			blobs = append(blobs, entry.ID)
		}
	}
	return blobs
}
