// Package hooks puts a review in the way of `git push`: it installs the pre-push
// hook beside whatever hooks a repository has, and serves it.
//
// Every way in leads to one launcher in the git directory. Without that file they
// do nothing, so a hook that is shared or committed gates only the clones that asked.
package hooks

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"git-dex/gitx"
)

const (
	hookName      = "pre-push"
	configName    = "git-dex"
	configSection = "hook." + configName
	launcherName  = "dex-pre-push"
)

var (
	//go:embed scripts/launcher.sh
	launcherScript string
	//go:embed scripts/call.sh
	callScript string
	//go:embed scripts/chain.sh
	chainScript string
)

func launcherPath(commonDir string) string { return filepath.Join(commonDir, launcherName) }

// inGitDir is a shell word for a file of the git directory, wherever the repository moves.
func inGitDir(name string) string { return `"$(git rev-parse --git-common-dir)/` + name + `"` }

// Install gates the repository's pushes. The hook runs program when git-dex is not on its PATH.
func Install(ctx context.Context, repo *gitx.Repo, program string) error {
	_, configurable, err := repo.ConfiguredHooks(ctx, hookName)
	if err != nil {
		return err
	}
	s, err := findSite(ctx, repo)
	if err != nil {
		return err
	}
	if configurable {
		err = installInConfig(ctx, s)
	} else if err = s.attachToLefthook(); err == nil && !s.sourcedByLefthook() {
		err = s.attach()
	}
	if err != nil {
		return err
	}
	script := strings.Replace(launcherScript, "@PROGRAM@", gitx.Quote(filepath.ToSlash(program)), 1)
	return replaceFile(launcherPath(repo.CommonDir), script, 0o755)
}

func installInConfig(ctx context.Context, s site) error {
	for _, setting := range []gitx.Setting{
		{Key: "command", Value: "sh " + inGitDir(launcherName)}, {Key: "event", Value: hookName}, {Key: "enabled", Value: "true"},
	} {
		if err := s.repo.SetConfig(ctx, configSection+"."+setting.Key, setting.Value); err != nil {
			return err
		}
	}
	// An editor may bring an older git, which sees only hook files.
	if s.reach == private && !exists(s.file) && !exists(s.kept()) {
		return s.attach()
	}
	return nil
}

// Uninstall takes out what Install put in, and puts back what it moved.
func Uninstall(ctx context.Context, repo *gitx.Repo) error {
	s, err := findSite(ctx, repo)
	if err != nil {
		return err
	}
	if err := repo.RemoveConfigSection(ctx, configSection); err != nil {
		return err
	}
	// core.hooksPath may have been set since the installation.
	usual := siteAt(repo, filepath.Join(repo.CommonDir, "hooks"))
	return errors.Join(remove(launcherPath(repo.CommonDir)), s.detachFromLefthook(ctx), s.detach(), usual.detach())
}

func remove(path string) error {
	if !exists(path) {
		return nil
	}
	return os.Remove(path)
}
