package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"

	"git-dex/cmd/rig"
)

// fetchesScreenshots runs a task that leaves a screenshot, and asks for that and for its neighbours.
func (c *apiClient) fetchesScreenshots() {
	c.git("config", "--global", "dex.browser", "true")
	c.git("config", "--global", "dex.browserCommand", "true")
	c.ok(rig.Files{"agent.sh": `
plan() { printf '# Look\n\n## Task 1: Look\n- [ ] look\n'; }
task() { cp "$TESTDATA/screenshot.png" "$DEX_SCREENSHOTS/home.png" && write; }`}.Write(c.dir))
	at := "/api/runs/" + askAPI[apiRun](c, 202, "POST /api/runs", `{"prompt": "look"}`).ID
	c.send(200, "GET "+at+"?wait=true", "")
	c.send(200, "POST /api/plans/look/approve", "{}")
	c.send(200, "GET "+at+"?wait=true", "")

	reply := c.send(200, "GET "+at+"/screenshots/002-01-home.png", "")
	got, err := io.ReadAll(reply.Body)
	c.ok(err)
	want, err := os.ReadFile(filepath.Join("testdata", "screenshot.png"))
	c.ok(err)
	c.equal("the screenshot", reply.Header.Get("Content-Type")+string(got), "image/png"+string(want))
	outside, err := http.DefaultClient.Do(c.request("GET "+at+"/screenshots/..%2Fevents.jsonl", ""))
	c.ok(err)
	c.ok(outside.Body.Close())
	c.equal("a file beside the screenshots", outside.StatusCode, 404)
	c.refused(404, "GET /api/runs/other/screenshots/002-01-home.png", "", "no screenshot")
}
