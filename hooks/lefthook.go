package hooks

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"git-dex/gitx"
)

// lefthook rewrites its hooks whenever its configuration changes, and skips jobs for
// some pushes. But each hook that it writes first sources the file named by `rc`.
const lefthookRC = "dex-lefthook-rc"

//go:embed scripts/lefthook-rc.sh
var lefthookScript string

// lefthookFiles finds lefthook's configuration files with the given stem.
func lefthookFiles(root, stem string) (files []string) {
	for _, prefix := range []string{"", ".", ".config/"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if path := filepath.Join(root, prefix+stem+extension); exists(path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// lefthookLocal is the personal configuration, or "" if there is none that can take our `rc`.
func (s site) lefthookLocal() string {
	locals := lefthookFiles(s.repo.Root, "lefthook-local")
	all := slices.Concat(lefthookFiles(s.repo.Root, "lefthook"), locals)
	setsRC := regexp.MustCompile(`(?m)^\s*"?rc"?\s*[:=]`)
	switch {
	case len(all) == 0 || slices.ContainsFunc(all, func(path string) bool { return setsRC.MatchString(withoutBlock(contents(path))) }):
		return ""
	case len(locals) == 0:
		return filepath.Join(s.repo.Root, "lefthook-local.yml")
	case strings.HasPrefix(filepath.Ext(locals[0]), ".y") && !regexp.MustCompile(`(?m)^(---|\{|\x{FEFF})`).MatchString(contents(locals[0])):
		return locals[0]
	}
	return ""
}

func (s site) excludeFile() string { return filepath.Join(s.repo.CommonDir, "info", "exclude") }

func (s site) attachToLefthook() error {
	local := s.lefthookLocal()
	if local == "" {
		return nil
	}
	prepend := func(path, body string) error {
		return editFile(path, func(text string) string { return block(body) + withoutBlock(text) })
	}
	setting := "rc: '" + inGitDir(lefthookRC) + "'\n"
	script := strings.Replace(lefthookScript, "@SETTING@", gitx.Quote(block(setting)), 1) +
		"if [ \"${0##*/}\" = pre-push ]; then\n" + callScript + "fi\n"
	return errors.Join(
		replaceFile(filepath.Join(s.repo.CommonDir, lefthookRC), script, 0o644),
		prepend(s.excludeFile(), "/lefthook-local.yml\n"),
		prepend(local, setting),
	)
}

func (s site) detachFromLefthook(ctx context.Context) error {
	roots, err := s.repo.CheckoutDirs(ctx)
	err = errors.Join(err, remove(filepath.Join(s.repo.CommonDir, lefthookRC)), editFile(s.excludeFile(), withoutBlock))
	for _, root := range roots {
		for _, path := range lefthookFiles(root, "lefthook-local") {
			err = errors.Join(err, editFile(path, withoutBlock))
		}
	}
	return err
}

// sourcedByLefthook reports whether lefthook wrote the hook with our `rc`.
func (s site) sourcedByLefthook() bool {
	return strings.Contains(contents(s.entry), lefthookRC) && exists(filepath.Join(s.repo.CommonDir, lefthookRC))
}
