package gitx

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// localKeys are prefixes of the keys that describe this machine, and would be wrong on another.
var localKeys = []string{
	"core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode", "core.sshcommand", "core.excludesfile", "core.attributesfile",
}

// Abroad returns the template for clones on other machines, which see none of this one's files or variables.
func (t Template) Abroad(ctx context.Context) (*Template, error) {
	r := t.repo
	for _, s := range t.submodules {
		if s.gitDir != "" && holdsLFS(filepath.Join(s.gitDir, "lfs")) {
			return nil, Usagef("the submodule %s keeps files in Git LFS, and a box would get only their pointers; run without a box", path.Join(s.parent, s.path))
		}
	}
	t.usesLFS = holdsLFS(r.lfsStore())
	t.partial = slices.ContainsFunc(t.config, func(s Setting) bool { return strings.HasSuffix(s.Key, ".promisor") })
	var identity Config
	for _, role := range []string{"author", "committer"} {
		// With no identity there is nothing to pass on, and a command that commits has said so.
		if ident, err := r.git(ctx, "var", "GIT_"+strings.ToUpper(role)+"_IDENT"); err == nil {
			name, rest, _ := strings.Cut(ident, " <")
			email, _, _ := strings.Cut(rest, ">")
			identity = append(identity, Config{{role + ".name", name}, {role + ".email", email}}...)
		}
	}
	portable := func(config Config) Config {
		return append(slices.DeleteFunc(slices.Clone(config), func(s Setting) bool {
			return hasAnyPrefix(s.Key, localKeys...) || strings.HasSuffix(s.Key, ".url") && mayHoldPassword(s.Value)
		}), identity...)
	}
	t.config, t.submoduleConfig = portable(t.config), portable(t.submoduleConfig)
	for key, name := range map[string]string{"core.excludesfile": "ignore", "core.attributesfile": "attributes"} {
		content, _ := os.ReadFile(r.personalFile(ctx, key, name))
		t.furniture = append(t.furniture, Item{Name: name, Content: content})
	}
	source := t.hooksDir
	t.hooksDir = "hooks"
	if filepath.Base(source) == "_" { // Husky's stubs pass if they find no script in the directory above.
		source, t.hooksDir = filepath.Dir(source), "hooks/_"
	}
	if len(t.hooks) > 0 {
		t.furniture = append(t.furniture, Item{Name: "hooks", Source: source})
	}
	return &t, nil
}

// personalFile is the file that a key names, or else git's default for it.
func (r *Repo) personalFile(ctx context.Context, key, name string) string {
	if r.Config.Get(key) == "" {
		home, _ := os.UserHomeDir()
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", name)
	}
	file, _ := r.git(ctx, "config", "--type=path", key)
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(r.Root, file)
}

func mayHoldPassword(url string) bool {
	return strings.HasPrefix(url, "http") && strings.Contains(url, "@")
}

// source is what a clone borrows from: the user's repository, or its mirror.
type source struct {
	objects, hooks, lfsStore, mirror string
	config                           Config
}

func (c Clone) source() source {
	if c.Mirror == nil {
		return source{objects: filepath.Join(c.repo.CommonDir, "objects"), hooks: c.hooksDir, lfsStore: c.repo.movedLFSStore()}
	}
	dir := c.Mirror.dir
	return source{
		objects: path.Join(dir, topFolder, "objects"), hooks: path.Join(dir, c.hooksDir), mirror: dir,
		config: Config{{"core.excludesfile", dir + "/ignore"}, {"core.attributesfile", dir + "/attributes"}},
	}
}
