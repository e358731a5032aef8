package config

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"git-dex/cmd/rig"
	"git-dex/gitx"
)

// loader returns a function that loads the settings of a repository with the given .dex/config.
func loader(t *testing.T) func(text string) (*Settings, error) {
	world, err := rig.NewWorldWithoutBubblewrap(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range append(world.Env(), "XDG_CONFIG_HOME=") {
		key, value, _ := strings.Cut(pair, "=")
		t.Setenv(key, value)
	}
	dir := filepath.Join(world.Home, "repo")
	if err := world.InitRepo(dir, nil); err != nil {
		t.Fatal(err)
	}
	repo, err := gitx.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) (*Settings, error) {
		if err := (rig.Files{TeamFile: text}).Write(dir); err != nil {
			t.Fatal(err)
		}
		return Load(t.Context(), repo, nil)
	}
}

func TestTeamFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	load := loader(t)
	const clean = "[dex]\n\tjobs = 3\n\tcheck = make café\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":              "\uFEFF" + clean,
		"UTF-16":           utf16,
		"no last newline":  strings.TrimSpace(clean),
		"trailing space":   strings.ReplaceAll(clean, "\n", " \t\n"),
		"no-break spaces":  "[dex]\n\u00a0\u00a0jobs\u00a0= 3\n\tcheck = make\u00a0café\n",
		"capitals, no gap": "[DEX]\nJOBS=3\nCheck=make café\n",
		"comments":         "; top\n[dex] # ours\njobs = 3 ; few\ncheck = make café # all; of it\n# check = a; b\n",
		"quoted":           "[dex]\njobs = \"3\"\ncheck = \"make café\" ; all\n",
		"continued":        "[dex]\njobs = 3\ncheck = make \\\ncafé\n",
	} {
		if s, err := load(text); err != nil || s.Jobs != 3 || !slices.Equal(s.Checks, []string{"make café"}) {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestTeamFileThatWouldBeMisreadIsRefused(t *testing.T) {
	load := loader(t)
	for line, want := range map[string]string{
		`check = make lint; make test`:   `line 2 .* check = "make lint; make test"$`,
		`check = pytest -k "a and b"`:    `line 2 .* check = "pytest -k \\"a and b\\""$`,
		`setup = nix build .#deps`:       `line 2 .* setup = "nix build .#deps"$`,
		"check = a \\\n b; c":            `line 2 `,
		`check = “make test”`:            `curly quotes; write: check = "make test"$`,
		`check`:                          `line 2 .* has no command`,
		`check = scripts\check.cmd`:      `line 2 .* backslash twice`,
		`check = "make test`:             `line 2 .* close each quote`,
		`jobs: 3`:                        `line 2 .* git-config syntax`,
		"check = make caf\xe9":           `line 2 .* not UTF-8`,
		"maxCost = 2,50":                 `"2,50", but it must be an amount`,
		"chekc = true":                   `did you mean dex.check\?`,
		strings.Repeat("#", MaxFileSize): `limit of 4 MiB`,
	} {
		_, err := load("[dex]\n" + line + "\n")
		if _, isUsage := errors.AsType[gitx.UsageError](err); !isUsage || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%.40q: got %v, want %s", line, err, want)
		}
	}
}

func TestQuotedCommandsSurvive(t *testing.T) {
	load := loader(t)
	for _, command := range []string{`a; b`, `a "b c"`, `a .#b # c`, `a\b\`, "a\ncheck = b; c", `echo “a”`} {
		if s, err := load("[dex]\ncheck = " + gitx.QuoteConfig(command)); err != nil || !slices.Equal(s.Checks, []string{command}) {
			t.Errorf("%q: got %+v, %v", command, s, err)
		}
	}
}

func TestManualListsEachKeyAndWhereItMayBeSet(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(dex\\.[^`]+)` \\|[^|]+\\| (yes|no) \\|").FindAllStringSubmatch(string(page), -1) {
		rows[regexp.MustCompile(`<\w+>`).ReplaceAllString(row[1], "*")] = row[2]
	}
	for _, k := range keys() {
		if want := map[bool]string{false: "yes", true: "no"}[k.personal]; rows[k.name] != want {
			t.Errorf("docs/settings.md needs a row for %s, with its default and %q under Team", k.name, want)
		}
		delete(rows, k.name)
	}
	for name := range rows {
		t.Errorf("docs/settings.md lists %s, which is no key", name)
	}
}
