//go:build agents && linux

package agents_test

import (
	"encoding/json"
	"maps"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/model"
	"git-dex/cmd/rig/scenario"
	"git-dex/ralph"
)

func TestDuo(t *testing.T) {
	t.Parallel()
	server := &model.Server{}
	world := newWorld(t, "claude", server, scenario.Agent)
	codex, err := exec.LookPath("codex")
	must(t, err)
	must(t, world.Link("codex", codex))
	second := httptest.NewServer(server)
	t.Cleanup(second.Close)
	for _, pair := range clis["codex"].env {
		key, value, _ := strings.Cut(pair, "=")
		world.Setenv(key, value)
	}
	for path, content := range clis["codex"].home {
		must(t, rig.Files{path: strings.ReplaceAll(content, "$URL", second.URL)}.Write(world.Home))
	}
	must(t, world.Allow("go", "git-dex"))
	repo, err := scenario.InitRepo(world)
	must(t, err)

	progress, err := world.Command(repo, "git", "dex", "-y", "--duo", scenario.Request).CombinedOutput()
	t.Logf("git dex printed:\n%s", progress)
	must(t, err)

	listed, err := world.Git(repo, "dex", "runs", "--json")
	must(t, err)
	var runs []ralph.RunRecord
	must(t, json.Unmarshal([]byte(listed), &runs))
	calls, did := runs[0].CallList, map[string]bool{}
	for _, call := range calls {
		did[call.Agent+" "+call.Role] = true
	}
	want := map[string]bool{
		"claude plan": true, "codex task": true, "codex repair": true, "codex review": true,
		"codex fix": true, "claude verify": true, "claude review": true,
	}
	if !maps.Equal(did, want) {
		t.Errorf("the calls were %v", did)
	}
	if last := calls[len(calls)-1]; last.Agent != "claude" || last.Reviewer != "final" {
		t.Errorf("the last call was %+v", last)
	}
	authors, err := world.Git(repo, "log", "--format=%(trailers:key=Dex-Agent,valueonly)", "main..HEAD")
	must(t, err)
	if got := strings.Join(strings.Fields(authors), " "); got != "codex codex codex codex" {
		t.Errorf("three groups and a fix are by %q", got)
	}
	roster, err := world.Git(repo, "dex", "agents", "--duo")
	must(t, err)
	t.Logf("git dex agents printed:\n%s", roster)
	if strings.Contains(roster, "unknown") {
		t.Error("a version is unknown")
	}
}
