//go:build agents && linux

package agents_test

import (
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/model"
	"git-dex/cmd/rig/scenario"
)

func TestWholeJob(t *testing.T) {
	onceEach(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		server := &model.Server{}
		world := newWorld(t, name, server, scenario.Agent)
		request := "/init " + scenario.Request + " See @" + privateFile(t, world, server)
		must(t, world.Allow("go", "git-dex"))
		repo, err := scenario.InitRepo(world)
		must(t, err)
		git := func(args ...string) string {
			t.Helper()
			out, err := world.Git(repo, args...)
			must(t, err)
			return out
		}

		progress, err := world.Command(repo, "git", "dex", "-y", "--cli", name, "--sandbox", sandbox, request).CombinedOutput()
		t.Logf("git dex printed:\n%s", progress)
		must(t, err)

		// Each group is one commit, and the last comes after the two that it needs.
		tasks := strings.Fields(git("log", "--reverse", "--format=%(trailers:key=Dex-Task,valueonly)", "main..HEAD"))
		if !slices.Equal(tasks, []string{"1", "2", "3"}) && !slices.Equal(tasks, []string{"2", "1", "3"}) {
			t.Fatalf("the commits are for the tasks %q", tasks)
		}
		for _, task := range tasks {
			wantAll(t, "the commit of task "+task, git("log", "-1", "--format=%(trailers)", "--grep=^Dex-Task: "+task), "Dex-Plan: ", "Dex-Agent: "+name)
		}
		wantAll(t, "the repaired commit", git("log", "-1", "--patch", "--grep=^Dex-Task: 2"), "strings.ToLower")
		wantAll(t, "the fix", git("log", "-1", "--patch"), "Dex-Fixes: ", "Dex-Agent: "+name, "+	if Count(text) == 0")
		if count := git("rev-list", "--count", "main..HEAD"); count != "4" {
			t.Errorf("three groups and a fix made %s commits", count)
		}
		wantAll(t, "the ledger", git("log", "--patch", "dex/ledger"),
			scenario.Request, "Task 3: Label a text", "Label panics on an empty text", `"status": "fixed"`)

		tests, err := rig.Output(world.Command(repo, "go", "test", "-v", "./..."))
		must(t, err)
		wantAll(t, "go test", tests, "PASS: TestCount", "PASS: TestSlug", "PASS: TestLabelOfEmptyText")
		if status := git("status", "--porcelain"); status != "" {
			t.Errorf("the checkout is not clean:\n%s", status)
		}
	})
}

func wantAll(t *testing.T, what, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}
