package gitx

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Template is what a clone takes over from the user's repository.
type Template struct {
	repo       *Repo
	config     Config
	tags       string
	hooksDir   string
	hooks      []string
	submodules []Submodule
	// The contents of the files of these names in the git directory.
	exclude, attributes, sparse, shallow string
}

// commitHooks judge a commit, and so apply to an agent's.
var commitHooks = []string{"pre-commit", "commit-msg"}

// inheritedKeys are prefixes of the keys that decide how files are read, written and fetched, and who commits.
var inheritedKeys = []string{
	"core.autocrlf", "core.eol", "core.safecrlf", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode",
	"core.excludesfile", "core.attributesfile", "core.sparsecheckout", "core.sshcommand", "filter.", "lfs.url", "merge.", "hook.",
	"user.name", "user.email", "author.", "committer.",
}

// Template reads what clones need.
func (r *Repo) Template(ctx context.Context) (*Template, error) {
	read := func(dir, name string) string {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return string(content)
	}
	t := &Template{
		repo:       r,
		config:     r.cloneConfig(),
		exclude:    read(r.CommonDir, "info/exclude"),
		attributes: read(r.CommonDir, "info/attributes"),
		sparse:     read(r.GitDir, "info/sparse-checkout"),
		shallow:    read(r.CommonDir, "shallow"),
	}
	var err error
	// Builds derive their version from tags.
	if t.tags, err = r.exec(ctx, invocation{args: []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}}); err != nil {
		return nil, err
	}
	if t.hooksDir, err = r.HooksDir(ctx); err != nil {
		return nil, err
	}
	for _, hook := range commitHooks {
		if info, err := os.Stat(filepath.Join(t.hooksDir, hook)); err == nil && info.Mode()&0o111 != 0 {
			t.hooks = append(t.hooks, hook)
		}
	}
	t.submodules, err = r.submodules(ctx)
	return t, err
}

// HasCommitHooks reports whether the repository has a pre-commit or commit-msg hook.
func (t *Template) HasCommitHooks() bool {
	return len(t.hooks) > 0 || slices.ContainsFunc(t.config, func(s Setting) bool {
		return strings.HasPrefix(s.Key, "hook.") && slices.Contains(commitHooks, s.Value)
	})
}

// nowhereToPush rewrites every push URL to one that cannot exist.
var nowhereToPush = Setting{"url./dev/null/git-dex-workspaces-do-not-push/.pushinsteadof", ""}

func (r *Repo) cloneConfig() Config {
	config := Config{{"core.repositoryformatversion", "1"}, {"extensions.objectformat", r.objectFormat}}
	for _, setting := range r.Config {
		if slices.ContainsFunc(inheritedKeys, func(prefix string) bool { return strings.HasPrefix(setting.Key, prefix) }) {
			config = append(config, setting)
		}
		// A partial clone fetches missing objects on demand, and so must its workspaces.
		if remote, ok := strings.CutSuffix(setting.Key, ".promisor"); ok {
			url := r.Config.Get(remote + ".url")
			if strings.HasPrefix(url, ".") {
				url = filepath.Join(r.Root, url)
			}
			config = append(config, setting, Setting{remote + ".url", url})
		}
	}
	return append(config, Config{
		{"core.bare", "false"}, {"core.hookspath", ".git/hooks"}, {"core.fsmonitor", "false"}, {"core.splitindex", "false"},
		{"core.fsync", "none"}, {"gc.auto", "0"}, {"maintenance.auto", "false"}, {"submodule.recurse", "false"},
		{"commit.gpgsign", "false"}, {"tag.gpgsign", "false"}, {"rerere.enabled", "false"}, {"lfs.storage", "lfs"},
		nowhereToPush,
	}...)
}
