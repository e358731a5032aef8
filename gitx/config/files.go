package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"git-dex/gitx"
)

// MaxFileSize is the limit for a request, a plan and each of the user's other files.
const MaxFileSize = 4 << 20

// ReadText turns what a user wrote into text: it honours a byte order mark, and makes every line end in LF. The name is for messages.
func ReadText(input io.Reader, name string) (string, error) {
	decoded := transform.NewReader(input, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	content, err := io.ReadAll(io.LimitReader(decoded, MaxFileSize+1))
	if err != nil {
		return "", gitx.Usagef("cannot read %s: %w", name, err)
	}
	if len(content) > MaxFileSize {
		return "", gitx.Usagef("%s is larger than the limit of 4 MiB; shorten or split it", name)
	}
	return UnixLines(string(content)), nil
}

// UnixLines makes every line end in LF.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ReadCheckoutFile reads a text file of the checkout, or returns fs.ErrNotExist.
// It follows no link out of the checkout, since the text may go to an agent.
func ReadCheckoutFile(repo *gitx.Repo, path string) (string, error) {
	file, err := os.OpenInRoot(repo.Root, path)
	if errors.Is(err, fs.ErrNotExist) {
		// An editor, or a guess, may have put it where it would be ignored.
		for _, extension := range []string{".txt", ".ini", ".toml", ".yaml", ".yml", ".json"} {
			if _, err := os.Lstat(filepath.Join(repo.Root, path+extension)); err == nil {
				return "", gitx.Usagef("%s%s is not read; rename it to %s", path, extension, path)
			}
		}
		return "", err
	} else if err != nil {
		return "", gitx.Usagef("cannot read %s (%w); make it a plain file in the checkout", path, err)
	}
	defer file.Close()
	text, err := ReadText(file, path)
	if err == nil && strings.ContainsAny(text, "\x00\uFFFD") {
		line := strings.Count(text[:strings.IndexAny(text, "\x00\uFFFD")], "\n") + 1
		return "", gitx.Usagef("line %d of %s is not UTF-8 text; save the file as UTF-8", line, path)
	}
	return text, err
}
