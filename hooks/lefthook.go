package hooks

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// lefthook rewrites its hooks whenever its configuration changes, and skips jobs for
// some pushes. But each hook that it writes first sources the file named by `rc`.
const lefthookRC = "dex-lefthook-rc"

// lefthookFiles finds lefthook's configuration files with the given stem.
func (s site) lefthookFiles(stem string) (files []string) {
	for _, prefix := range []string{"", ".", ".config/"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if path := filepath.Join(s.repo.Root, prefix+stem+extension); exists(path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// lefthookLocal is the personal configuration, or "" if there is none that can take our `rc`.
func (s site) lefthookLocal() string {
	locals := s.lefthookFiles("lefthook-local")
	all := slices.Concat(s.lefthookFiles("lefthook"), locals)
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
	relative, _ := filepath.Rel(s.repo.Root, local)
	return errors.Join(
		replaceFile(filepath.Join(s.repo.CommonDir, lefthookRC), "[ \"${0##*/}\" = pre-push ] || return 0\n"+callScript, 0o644),
		prepend(s.excludeFile(), "/"+filepath.ToSlash(relative)+"\n"),
		prepend(local, "rc: '"+inGitDir(lefthookRC)+"'\n"),
	)
}

func (s site) detachFromLefthook() error {
	err := remove(filepath.Join(s.repo.CommonDir, lefthookRC))
	for _, path := range append(s.lefthookFiles("lefthook-local"), s.excludeFile()) {
		err = errors.Join(err, editFile(path, withoutBlock))
	}
	return err
}

// sourcedByLefthook reports whether lefthook wrote the hook with our `rc`.
func (s site) sourcedByLefthook() bool {
	return strings.Contains(contents(s.entry), lefthookRC) && exists(filepath.Join(s.repo.CommonDir, lefthookRC))
}
