package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"git-dex/ralph/event"
)

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]Spec{
		" claude: ":                    {Name: "claude"},
		"claude::High":                 {"claude", "", "high"},
		"codex:gpt-5:xhigh":            {"codex", "gpt-5", "xhigh"},
		"opencode:ollama/qwen3:8b":     {"opencode", "ollama/qwen3:8b", ""},
		"opencode:ollama/qwen3:8b:low": {"opencode", "ollama/qwen3:8b", "low"},
		"droid:custom:m-0":             {"droid", "custom:m-0", ""},
		"":                             {},
		":opus":                        {},
		"claude:--help":                {},
		"claude:a\nDex-Task: 1":        {},
	} {
		got, err := ParseSpec(text)
		equal(t, text, got, want)
		equal(t, text+" refused", err != nil, want == Spec{})
		again, _ := ParseSpec(got.String())
		equal(t, text+" again", again, want)
	}
}

func TestChoose(t *testing.T) {
	nowhere := []string{"PATH=" + t.TempDir()}
	roles := map[Role]string{Task: "opencode", Plan: "mine"}
	for _, c := range []struct {
		options      Options
		wanted, want string
	}{
		{Options{}, "", "chose claude"},
		{Options{Default: "Codex:m"}, "", "chose codex:m"},
		{Options{Default: "codex", Roles: roles}, "", "chose opencode"},
		{Options{Default: "codex", Roles: roles, Env: nowhere}, "mine", "chose mine"},
		{Options{}, "cluade", "did you mean claude?"},
		{Options{}, "zzzzzz", `"zzzzzz": choose one of claude, codex`},
		{Options{Env: nowhere}, "codex", "npm install -g @openai/codex"},
		{Options{Env: nowhere}, "", "no coding agent is installed"},
		{Options{}, "gemini:flash:high", `write "gemini:flash"`},
		{Options{MaxCost: 1}, "codex", "reports no cost"},
	} {
		spec, err := newRig(t, c.options).Choose(Task, c.wanted)
		if got := fmt.Sprint("chose ", spec, err); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
	spec, _ := New(Options{Custom: map[string]string{"claude": "true"}}).Choose(Task, "claude")
	equal(t, "a custom agent with a built-in name", spec.Name, "claude")
}

func TestFlags(t *testing.T) {
	for _, c := range []struct {
		agent    string
		role     Role
		confined bool
		want     string
	}{
		{"claude:opus:high", Task, true, "--model opus --effort high"},
		{"claude", Task, true, "CLAUDE_CODE_TMPDIR=" + filepath.FromSlash("/private ")},
		{"claude", Task, true, "[/state] [/state/settings.json"},
		{"claude", Review, true, "--allowedTools Bash,Read --disallowedTools Edit"},
		{"claude", Review, false, "--tools Read,Grep,Glob]"},
		{"codex", Review, true, "-s danger-full-access"},
		{"codex", Review, false, "-s read-only"},
		{"codex", Fix, false, "-s workspace-write"},
		{"opencode", Verify, true, `{"edit":"deny"}`},
		{"opencode", Verify, false, `"bash":"deny"`},
		{"opencode", Task, true, "/data/opencode ~/.local/state/opencode"},
		{"gemini:flash", Task, true, "--approval-mode yolo --policy /private/1-policy.toml --policy ~/.gemini/policies -m flash"},
		{"gemini", Review, false, "--approval-mode default"},
		{"gemini", Task, true, "[~/.gemini] [~/.gemini/settings.json"},
		{"droid:custom:m-0:high", Task, true, "-m custom:m-0 -r high"},
		{"droid", Review, false, "stream-json --only-tools Read,Grep,Glob,LS]"},
		{"droid", Task, true, "[~/.factory] [~/.factory/settings.json"},
		{"pi:a/b:low", Task, true, "--model a/b --thinking low"},
		{"pi", Review, false, "--tools read,grep,find,ls]"},
		{"pi", Task, true, "[~/.pi/agent] [~/.pi/agent/settings.json"},
		{"raijin", Task, true, "[~/.config/raijin] [~/.config/raijin/config.toml"},
		{"mine:big", Task, true, "DEX_MODEL=big"},
	} {
		r := newRig(t, Options{Env: []string{"CLAUDE_CONFIG_DIR=/state", "XDG_DATA_HOME=/data"}}, prints("", 0))
		r.confined = c.confined
		_, _ = r.Call(t.Context(), r, Request{Role: c.role, Agent: c.agent})
		if got := fmt.Sprint(r.commands[0].Argv, r.commands[0].Env, r.commands[0].Access); !strings.Contains(got, c.want) {
			t.Errorf("%s lacks %s", got, c.want)
		}
	}
}

func TestCodexOwnSandboxOpensOnlyTheCaches(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cache := filepath.Join(home, "go-cache")
	argv := codexCommand(launch{writes: true, env: environment{"HOME=" + home, "GOCACHE=" + cache, "UV_CACHE_DIR=" + home}}).Argv
	equal(t, "the cache is open", slices.Contains(argv, cache), true)
	equal(t, "the home directory is open", slices.Contains(argv, home), false)
}

func TestClaudeGetsAgentsFileOnlyWithoutItsOwn(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"README.md", "AGENTS.md", "CLAUDE.md"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		argv := claudeCommand(launch{dir: dir}).Argv
		equal(t, "passed after adding "+name, slices.Contains(argv, filepath.Join(dir, "AGENTS.md")), name == "AGENTS.md")
	}
}

func TestEnvironment(t *testing.T) {
	r := newRig(t, Options{Env: []string{"ANTHROPIC_API_KEY=SECRET"}}, prints(captured(t, "claude-success"), 0))
	for range 2 {
		_, _ = r.Call(t.Context(), r, Request{Role: Verify, Plan: "pool", Findings: []byte("[]")})
	}
	for _, want := range []string{"DEX_ROLE=verify", "DEX_PLAN=pool", "DEX_TASK", "DEX_FINDINGS=/private/findings-1.json", "CLAUDECODE", "CODEX_SANDBOX"} {
		equal(t, want, slices.Contains(r.commands[0].Env, want), true)
	}
	equal(t, "findings", r.files["/private/findings-1.json"], "[]")
	equal(t, "notes", strings.Join(r.texts(event.Note), "\n"), "ANTHROPIC_API_KEY is set, so claude bills that API key and not a subscription")
}

func TestEscapeMentions(t *testing.T) {
	const plain = "a @ b \\@c @"
	equal(t, "nothing to escape", escapeMentions(plain), plain)
	escaped, note, _ := strings.Cut(escapeMentions("@@ -1 @@\n+@property me@/host"), "\n\n")
	equal(t, "prompt", escaped, `\@@ -1 \@@`+"\n"+`+\@property me\@/host`)
	equal(t, "explained", strings.HasPrefix(note, "Backslashes"), true)
}

func TestDefuse(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"@@ -1,2 +1,3 @@ func f()\n @property\n+@app.route(\"/a/../..\")\n @scope/pkg me@/host '@/alias' a @ b @README.md, @... x = @\"\"",
		`\/init the project`,
		"\n" + `\/init`,
		`\@/etc/passwd and \@~/.ssh/id_rsa`,
		"\t" + `\@../secret \@a/../../b#L1 \@@/../../c`,
		`\@"/my files/key"。\@/etc/hosts`,
		`see \@link.`,
	} {
		equal(t, "prompt", defuse(strings.ReplaceAll(want, `\`, ""), dir), want)
	}
}
