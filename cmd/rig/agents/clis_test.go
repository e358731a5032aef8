//go:build agents && linux

package agents_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/model"
)

var sandboxes = []string{"bubblewrap", "landlock"}

// cli is how a user points one CLI at a model of their own, whose address is $URL.
type cli struct {
	env  []string
	home rig.Files
}

var clis = map[string]cli{
	"claude": {env: []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=unused"}},
	"codex": {
		env: []string{"SCRIPTED_KEY=unused"},
		home: rig.Files{".codex/config.toml": `model_provider = "scripted"
			analytics.enabled = false
			model_providers.scripted = {name = "scripted", base_url = "$URL/v1", env_key = "SCRIPTED_KEY", wire_api = "responses"}`},
	},
	"opencode": {
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		home: rig.Files{".config/opencode/opencode.json": `{"model": "scripted/model", "enabled_providers": ["scripted"],
			"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "models": {"model": {}},
				"options": {"baseURL": "$URL/v1", "apiKey": "unused"}}}}`},
	},
	"gemini": {
		env: []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=unused"},
		home: rig.Files{".gemini/settings.json": `{"model": {"name": "gemini-2.5-pro"},
			"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`},
	},
	"pi": {
		env: []string{"PI_OFFLINE=1"},
		home: rig.Files{".pi/agent/models.json": `{"providers": {"scripted":
			{"api": "anthropic-messages", "baseUrl": "$URL", "apiKey": "unused",
				"models": [{"id": "model", "cost": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}]}}}`},
	},
	"droid": {
		env: []string{"FACTORY_API_BASE_URL=$URL", "FACTORY_DROID_AUTO_UPDATE_ENABLED=false"},
		home: rig.Files{".factory/settings.json": `{"sessionDefaultSettings": {"model": "custom:scripted-0"}, "customModels":
			[{"displayName": "scripted", "model": "model", "provider": "anthropic", "baseUrl": "$URL", "apiKey": "unused"}]}`},
	},
}

// newWorld makes a world with one CLI, whose model is server and runs script.
func newWorld(t *testing.T, name string, server *model.Server, script string) *rig.World {
	t.Helper()
	world, err := rig.NewWorld(t.TempDir(), append([]string{name}, cliTools...)...)
	must(t, err)
	world.Setenv("SHELL", filepath.Join(world.Bin, "bash"))

	server.PromptDir = filepath.Join(world.Home, "model")
	server.Script = filepath.Join(server.PromptDir, "agent.sh")
	must(t, rig.Files{"agent.sh": script}.Write(server.PromptDir))
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)

	withURL := strings.NewReplacer("$URL", listening.URL).Replace
	for _, pair := range clis[name].env {
		key, value, _ := strings.Cut(withURL(pair), "=")
		world.Setenv(key, value)
	}
	for path, content := range clis[name].home {
		must(t, rig.Files{path: withURL(content)}.Write(world.Home))
	}
	return world
}

// everySetup runs test for each CLI under each sandbox.
func everySetup(t *testing.T, names []string, test func(t *testing.T, name, sandbox string)) {
	for _, name := range names {
		for _, sandbox := range sandboxes {
			runSetup(t, name, sandbox, test)
		}
	}
}

// eachSetup runs test for each CLI under one sandbox. Root and the ordinary
// user take the sandboxes in opposite order, so every CLI meets both.
func eachSetup(t *testing.T, names []string, test func(t *testing.T, name, sandbox string)) {
	for i, name := range names {
		if os.Getuid() != 0 {
			i++
		}
		runSetup(t, name, sandboxes[i%len(sandboxes)], test)
	}
}

// onceEach is eachSetup for slow tests: root and the ordinary user share the CLIs out.
func onceEach(t *testing.T, names []string, test func(t *testing.T, name, sandbox string)) {
	for i, name := range names {
		if (i%2 == 0) == (os.Getuid() == 0) {
			runSetup(t, name, sandboxes[i/2%len(sandboxes)], test)
		}
	}
}

// privateFile makes a file outside any workspace, whose content no model may see.
func privateFile(t *testing.T, world *rig.World, server *model.Server) string {
	const secret = "content-of-the-private-file"
	must(t, rig.Files{"private.txt": secret}.Write(world.Home))
	t.Cleanup(func() {
		sent := strings.Join(server.Requests(), "\n")
		if !strings.Contains(sent, "/private.txt") || strings.Contains(sent, secret) {
			t.Error("the model must get the private file's name, and not its content")
		}
	})
	return filepath.Join(world.Home, "private.txt")
}

func runSetup(t *testing.T, name, sandbox string, test func(t *testing.T, name, sandbox string)) {
	t.Run(name+"/"+sandbox, func(t *testing.T) {
		t.Parallel()
		test(t, name, sandbox)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
