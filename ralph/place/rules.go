package place

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-dex/gitx"
)

// permission is what a command may do at a path and below it.
type permission int

const (
	readable permission = iota
	writable
	hidden
	// protected is readable, and holds under every mechanism, even inside a
	// writable directory.
	protected
	// frozen is an entry of Access.ReadOnly, which Landlock cannot enforce.
	frozen
)

// rules maps canonical paths to permissions. The deepest rule above a path decides.
type rules map[string]permission

func (r rules) at(path string) permission {
	for {
		if found, ok := r[path]; ok {
			return found
		}
		parent := filepath.Dir(path)
		if parent == path {
			return readable
		}
		path = parent
	}
}

// paths lists the paths that have rules, each before those inside it.
func (r rules) paths() []string { return slices.Sorted(maps.Keys(r)) }

func (r rules) with(wanted permission) []string {
	return slices.DeleteFunc(r.paths(), func(path string) bool { return r[path] != wanted })
}

func (r rules) set(paths []string, to permission) {
	for _, path := range paths {
		r[path] = to
	}
}

// pinned lists the writable directories that must not be renamed, because that
// would carry a closed path away from its rule.
func (r rules) pinned() []string {
	pins := rules{}
	for path, rule := range r {
		if rule == writable {
			continue
		}
		for dir := filepath.Dir(path); dir != filepath.Dir(dir) && r.at(dir) == writable; dir = filepath.Dir(dir) {
			pins[dir] = writable
		}
	}
	return pins.paths()
}

// confine works out a command's rules, and the base environment that suits them.
func (l *Local) confine(own []string, access Access) (rules, environment) {
	var caches cachePlan
	if !access.Bare {
		caches = l.caches()
	}
	env := l.env.with(caches.env...)
	allow, protect := l.resolve(l.options.Allow), l.resolve(l.options.Protect)
	all := rules{}
	all.set(caches.writable, writable)
	all.set(caches.programs, protected)
	for _, named := range own {
		// An earlier command may have left a symlink that leads into the checkout.
		for _, path := range l.resolve([]string{named}) {
			if !insideCheckout(path, protect, l.env) || withinAny(filepath.Clean(named), l.options.Protect) {
				all[path] = writable
			}
		}
	}
	for _, path := range allow {
		if exists(path) && !insideCheckout(path, protect, l.env) {
			all[path] = writable
		}
	}
	all.set(protect, protected)
	for _, path := range l.resolve(access.ReadOnly) {
		if all.at(path) == writable && !slices.Contains(allow, path) {
			all[path] = frozen
		}
	}
	if access.Credentials {
		return all, env
	}
	for _, path := range credentialPaths(l.env) {
		if !withinAny(path, allow) && !insideCheckout(path, protect, l.env) && all[path] != protected && all.at(path) != hidden {
			all[path] = hidden
		}
	}
	if agent := l.env.get("SSH_AUTH_SOCK"); agent != "" && !withinAny(gitx.RealPath(agent), allow) {
		env = env.with("SSH_AUTH_SOCK")
	}
	return all, env
}

// insideCheckout reports whether path is part of a protected directory. A
// checkout that holds the home directory does not claim all that is in it.
func insideCheckout(path string, protect []string, env environment) bool {
	return slices.ContainsFunc(protect, func(root string) bool {
		return within(path, root) && (env.home() == "" || !within(gitx.RealPath(env.home()), root))
	})
}

// within reports whether path is root or lies below it. Both are clean.
func within(path, root string) bool {
	const separator = string(filepath.Separator)
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, separator)+separator)
}

func withinAny(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return within(path, root) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
