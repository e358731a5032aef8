package config

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPatternsMatchAsGitDoes(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	git := func(input string, args ...string) []string {
		command := exec.CommandContext(t.Context(), "git", args...)
		command.Dir, command.Env, command.Stdin = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(input)
		out, err := command.Output()
		if err != nil && command.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	join := func(most int, from ...string) string {
		names := make([]string, 1+random.IntN(most))
		for i := range names {
			names[i] = pick(from...)
		}
		return strings.Join(names, "/")
	}
	git("", "init", "-q")
	for range 100 {
		var patterns Patterns
		for range 1 + random.IntN(3) {
			patterns = append(patterns, pick("", "", "!")+pick("", "/")+join(3, "a", "b", "*", "**", "*.x", "[!a]", "?")+pick("", "", "/"))
		}
		files := make([]string, 40)
		for i := range files {
			files[i] = join(4, "a", "b", "c.x")
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(strings.Join(patterns, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		ignored, matches := git(strings.Join(files, "\n"), "check-ignore", "--stdin"), patterns.Matcher()
		for _, file := range files {
			if got := matches(file, false); got != slices.Contains(ignored, file) {
				t.Fatalf("%q matches %s: got %v, and git says otherwise", patterns, file, got)
			}
		}
	}
}

func TestPatternsThatWouldMatchNothingAreRefused(t *testing.T) {
	for _, text := range []string{"a, b", "*.{yml,yaml}", `docs\api`, "'LICENSE'", "“LICENSE”", "[a", "../x", "~/x", "/", ".", "[[:digit:]]"} {
		if checkPattern(text) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
	for text, file := range map[string]string{"./docs/a b": "docs/a b", `app/\[id\].ts`: "app/[id].ts", "LICENSE": "x/license"} {
		if err := checkPattern(text); err != nil || !(Patterns{text}).Matcher()(file, false) {
			t.Errorf("%s does not match %s (%v)", text, file, err)
		}
	}
}
