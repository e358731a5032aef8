package gitx

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Template is what a clone takes over from the user's repository.
type Template struct {
	repo       *Repo
	config     Config
	tags       string
	hooksDir   string
	hooks      []string
	submodules []submodule
	// submoduleConfig is config, less what is about the top repository alone.
	submoduleConfig Config
	// The contents of the files of these names in the git directory.
	exclude, attributes, sparse, shallow string
	// attributeFiles remembers each tree's .gitattributes files.
	attributeFiles *sync.Map
	// selfContained says that git can check files out and add them with no filter and no fetch.
	selfContained bool
	// The rest is set by Abroad. The furniture is the files that a mirror needs.
	furniture        Parcel
	usesLFS, partial bool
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

		attributeFiles: new(sync.Map),
	}
	// Many have the filter of Git LFS in their global configuration, and no use for it here.
	t.selfContained = !holdsLFS(r.lfsStore()) && !slices.ContainsFunc(t.config, func(s Setting) bool {
		return strings.HasSuffix(s.Key, ".promisor") || strings.HasPrefix(s.Key, "filter.") && !strings.HasPrefix(s.Key, "filter.lfs.")
	})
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
	if t.submodules, err = r.submodules(ctx, "."); len(t.submodules) > 0 {
		t.submoduleConfig = slices.DeleteFunc(slices.Clone(t.config), func(s Setting) bool {
			return hasAnyPrefix(s.Key, "remote.", "core.sparsecheckout", "lfs.url", "hook.")
		})
	}
	// Fetching a submodule whose URL is relative takes the remote's. One that may hold a password stays behind.
	origin := r.Config.Get("remote.origin.url")
	if origin != "" && !mayHoldPassword(origin) && t.config.Get("remote.origin.url") == "" && slices.ContainsFunc(t.submodules, func(s submodule) bool { return s.gitDir == "" }) {
		t.config = append(t.config, r.fetchOnly("remote.origin")...)
	}
	return t, err
}

// HasCommitHooks reports whether the repository has a pre-commit or commit-msg hook.
func (t *Template) HasCommitHooks() bool {
	return len(t.hooks) > 0 || slices.ContainsFunc(t.config, func(s Setting) bool {
		return strings.HasPrefix(s.Key, "hook.") && slices.Contains(commitHooks, s.Value)
	})
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// layout identifies all that decides which files a commit puts on disk, and in what form.
// Git itself leaves a file as it is when only its attributes change.
func (t *Template) layout(commit string) string {
	files := t.repo.Find(commit, func(entry TreeEntry) bool { return entry.Name == ".gitattributes" }, t.attributeFiles)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(append([]string{t.config.text(), t.attributes, t.sparse}, files...), "\x00"))))
}

// nowhere is a push URL that cannot exist.
const nowhere = "/dev/null/git-dex-workspaces-do-not-push/"

// fetchOnly copies a remote, given as "remote.NAME", with nowhere to push.
func (r *Repo) fetchOnly(remote string) Config {
	url := r.Config.Get(remote + ".url")
	if strings.HasPrefix(url, ".") {
		url = filepath.Join(r.Root, url)
	}
	return Config{{remote + ".url", url}, {remote + ".pushurl", nowhere}}
}

func (r *Repo) cloneConfig() Config {
	config := Config{{"core.repositoryformatversion", "1"}, {"extensions.objectformat", r.objectFormat}}
	for _, setting := range r.Config {
		if hasAnyPrefix(setting.Key, inheritedKeys...) {
			config = append(config, setting)
		}
		// A partial clone fetches missing objects on demand, and so must its workspaces.
		if remote, ok := strings.CutSuffix(setting.Key, ".promisor"); ok {
			config = append(append(config, setting), r.fetchOnly(remote)...)
		}
	}
	return append(config, Config{
		{"core.bare", "false"}, {"core.hookspath", ".git/hooks"}, {"core.fsmonitor", "false"}, {"core.splitindex", "false"},
		{"core.fsync", "none"}, {"gc.auto", "0"}, {"maintenance.auto", "false"}, {"submodule.recurse", "false"},
		{"commit.gpgsign", "false"}, {"tag.gpgsign", "false"}, {"rerere.enabled", "false"}, {"lfs.storage", "lfs"},
		// A file that the user never downloaded stays a pointer, as in the checkout.
		{"lfs.skipdownloaderrors", "true"},
		{"url." + nowhere + ".pushinsteadof", ""},
	}...)
}
