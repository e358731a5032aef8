package hooks

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"git-dex/gitx"
)

// What git-dex adds to someone else's file stands between these lines.
const (
	blockStart = "# >>> git-dex >>>\n"
	blockEnd   = "# <<< git-dex <<<\n"
	// madeHeader starts a hook that did not exist before.
	madeHeader = "#!/bin/sh\n# Made by `git dex hooks install`.\n"
)

func block(body string) string { return blockStart + body + blockEnd }

func withoutBlock(text string) string {
	before, rest, _ := strings.Cut(text, blockStart)
	if _, after, found := strings.Cut(rest, blockEnd); found {
		return before + after
	}
	return text
}

func hasBlock(text string) bool { return withoutBlock(text) != text }

// contents is a file's text, or "" if it cannot be read.
func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// replaceFile never shows a running shell half a script.
func replaceFile(path, text string, mode fs.FileMode) error {
	return gitx.ReplaceFile(path, []byte(text), mode)
}

// editFile rewrites a file, through any link, with its mode. One that ends up empty is removed.
func editFile(path string, edit func(string) string) error {
	path = gitx.RealPath(path)
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	switch text := edit(string(old)); text {
	case string(old):
		return nil
	case "":
		return os.Remove(path)
	default:
		return replaceFile(path, text, mode)
	}
}
