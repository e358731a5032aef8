//go:build agents && linux

package agents_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/model"
)

// debater drafts, objects once as the challenger, agrees to the mended plan, and builds its tasks.
const debater = `set -eu
version() { printf '# Two files\n\n## Task 1: Write one\nAgent: claude\n- [ ] one\n\n## Task 2: Write two\nAgent: %s\n- [ ] two\n' "$1"; }
case $DEX_ROLE in
plan) version claude ;;
debate) if grep -q 'Task 2 suits codex' "$1"; then echo AGREED; else printf '1. Task 2 suits codex.\n\n' && version codex; fi ;;
task) echo "$DEX_TASK" >"$DEX_TASK.txt" && echo Done. ;;
esac
`

// addDebater gives a world a second CLI, with the same model.
func addDebater(t *testing.T, world *rig.World, name string, server *model.Server) {
	t.Helper()
	must(t, world.Allow(name))
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)
	for _, pair := range clis[name].env {
		key, value, _ := strings.Cut(pair, "=")
		world.Setenv(key, value)
	}
	for path, content := range clis[name].home {
		must(t, rig.Files{path: strings.ReplaceAll(content, "$URL", listening.URL)}.Write(world.Home))
	}
}

func TestDebate(t *testing.T) {
	eachSetup(t, []string{"claude"}, func(t *testing.T, name, sandbox string) {
		server := &model.Server{}
		world := newWorld(t, name, server, debater)
		addDebater(t, world, "codex", server)
		must(t, world.Allow("git-dex"))
		repo := t.TempDir()
		must(t, world.InitRepo(repo, rig.Files{"start.txt": "start\n"}))

		progress, err := world.Command(repo, "git", "dex", "-y", "--debate", "--no-review", "--sandbox", sandbox, "Write two files").CombinedOutput()
		t.Logf("git dex printed:\n%s", progress)
		must(t, err)
		wantAll(t, "the progress", string(progress), "claude opens the debate", "round 1 of 5: codex objects", "round 2 of 5: claude agrees")
		history, err := world.Git(repo, "log", "--patch", "dex/ledger")
		must(t, err)
		wantAll(t, "the ledger", history, "+1. Task 2 suits codex.", `"move": "agreed"`)
		builders, err := world.Git(repo, "log", "--reverse", "--format=%(trailers:key=Dex-Agent,valueonly)", "main..HEAD")
		must(t, err)
		if !slices.Equal(strings.Fields(builders), []string{"claude", "codex"}) {
			t.Errorf("the tasks were built by %q", builders)
		}
	})
}
