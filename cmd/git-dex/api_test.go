package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"git-dex/cmd/rig"
	"git-dex/ralph/event"
	"git-dex/review"
)

const twoFiles = "# Two files\n\n## Task 1: Write one\n- [ ] one\n\n## Task 2: Write two\n- [ ] two\n"

// awaitListed follows the list of runs until the newest is as wanted.
func (c *apiClient) awaitListed(stream io.Reader, wanted func(apiRun) bool) apiRun {
	c.t.Helper()
	list := openapi3.NewArraySchema().WithItems(c.doc.Components.Schemas["Run"].Value)
	for message := range rig.Messages(stream) {
		if runs := described[[]apiRun](c, list, message.Data); len(runs) > 0 && wanted(runs[0]) {
			return runs[0]
		}
	}
	c.t.Fatal("the list of runs ended")
	return apiRun{}
}

func TestAPIWholeJobUsesEveryRoute(t *testing.T) {
	c := newAPIClient(t, `
plan() {
	case $turn in
	1) printf '## Questions\n- Which files?\n' ;;
	*) printf '# Files %s\n\n## Task 1: Write one\n- [ ] one\n' "$turn" ;;
	esac
}
task() { env >"$LOG/env"; seq 40 >task-1.txt && commit "Count" && echo Done.; }
review() { report major task-1.txt 20 "Twenty is wrong"; }`)
	c.git("config", "--global", "dex.agent.other.command", c.git("config", "dex.agent.scripted.command"))
	c.git("switch", "-c", "mine")
	before := c.git("config", "--local", "--list") + c.git("rev-parse", "HEAD")
	c.send(200, "GET /api/openapi.yaml", "")
	list := c.send(200, "GET /api/events", "").Body

	run := askAPI[apiRun](c, 202, "POST /api/runs", `{"prompt": "files", "agent": "other", "model": "big", "noFix": true}`)
	at := "/api/runs/" + run.ID
	c.equal("questions", strings.Join(run.Waiting.Questions, "|"), "Which files?")
	c.awaitListed(list, func(listed apiRun) bool { return listed.Waiting.For == "answers" && listed.Cancellable })
	c.refused(400, "POST "+at+"/answers", `{"answers": []}`, "needs 1")
	c.send(200, "POST "+at+"/answers", `{"answers": ["Only the first."]}`)
	first := askAPI[apiRun](c, 200, "GET "+at+"?wait=true", "").Waiting.Plan
	c.equal("the planner got the answer", strings.Contains(c.logged("plan.prompt"), "Only the first."), true)
	c.refused(409, "POST "+at+"/answers", `{"answers": ["again"]}`, "no open questions")

	c.send(200, "POST /api/plans/files/revise", `{"feedback": "Make it shorter."}`)
	second := c.awaitMessage(c.stream("GET "+at+"/events", ""), "waiting").run.Waiting.Plan
	c.equal("the planner got the feedback", strings.Contains(c.logged("plan.prompt"), "Make it shorter."), true)
	c.refused(409, "POST /api/plans/files/approve", fmt.Sprintf(`{"revision": %q}`, first.Revision), "has changed")
	c.equal("calls before approval", c.logged("calls"), "plan\nplan\nplan\n")
	c.send(200, "POST /api/plans/files/approve", fmt.Sprintf(`{"revision": %q}`, second.Revision))
	c.equal("approved at once", askAPI[apiPlan](c, 200, "GET /api/plans/files", "").Approved, true)

	run = askAPI[apiRun](c, 200, "GET "+at+"?wait=true", "")
	c.equal("the run", fmt.Sprintln(run.Result, run.Branch, len(run.Commits), run.CallList[0].Agent), "NEEDS_FIXES dex/files 1 other:big\n")
	c.equal("a late cancel", askAPI[apiRun](c, 200, "POST "+at+"/cancel", "").Result, event.NeedsFixes)
	c.equal("runs", len(askAPI[[]apiRun](c, 200, "GET /api/runs?limit=5", "")), 1)
	c.equal("the group", askAPI[[]apiPlan](c, 200, "GET /api/plans", "")[0].Groups[0].State, event.Done)
	commits := askAPI[[]event.Commit](c, 200, "GET /api/commits?branch=dex/files", "")
	c.equal("commits", slices.Equal(commits, run.Commits), true)
	c.equal("the checkout's branch", askAPI[struct{ Branch string }](c, 200, "GET /api/repository", "").Branch, "mine")
	c.equal("config, HEAD and files", c.git("config", "--local", "--list")+c.git("rev-parse", "HEAD")+c.git("status", "--porcelain"), before)

	type findings struct {
		Findings []struct {
			review.Finding
			Hunk string
		}
	}
	c.equal("findings with no review", len(askAPI[findings](c, 200, "GET /api/findings", "").Findings), 0)
	finding := askAPI[findings](c, 200, "GET /api/findings?branch=dex/files", "").Findings[0]
	c.equal("hunk", strings.Join(strings.Fields(finding.Hunk), " "), "@@ -0,0 +14,13 @@ +14 +15 +16 +17 +18 +19 +20 +21 +22 +23 +24 +25 +26")
	c.refused(400, "POST /api/findings/"+finding.ID+"/dismiss", `{"reason": " "}`, `"reason"`)
	c.send(200, "POST /api/findings/"+finding.ID+"/dismiss", `{"reason": "Twenty is fine."}`)
	c.equal("status", askAPI[findings](c, 200, "GET /api/findings?branch=dex/files", "").Findings[0].Status, review.Dismissed)

	c.refused(409, "POST /api/plans/files/reject", "{}", "approved already")
	run = askAPI[apiRun](c, 202, "POST /api/runs", `{"prompt": "more"}`)
	c.send(200, "POST /api/plans/more/reject", "{}")
	c.equal("a rejected run", askAPI[apiRun](c, 200, "GET /api/runs/"+run.ID, "").Result, event.Incomplete)
	c.refused(404, "GET /api/plans/more", "", "GET /api/plans")

	c.fetchesScreenshots()
	for _, route := range c.routes() {
		c.equal(route+" was used", c.succeeded[route], true)
	}
	c.equal("the agent's environment is logged", strings.Contains(c.logged("env"), "DEX_ROLE=task"), true)
	c.ok(filepath.WalkDir(c.dir, func(path string, _ os.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			c.equal(path+" holds the token", strings.Contains(string(content), c.Token), false)
		}
		return nil
	}))
	code, _ := c.Stop()
	c.equal("an idle server's exit code", code, 0)
}

func TestAPIFollowsATerminalRun(t *testing.T) {
	c := newAPIClient(t, `task() { await go; write; }`)
	c.git("dex", "plan", "--yes", "files")
	terminal := c.world.Command(c.repo, "git-dex", "run", "--no-review")
	c.ok(terminal.Start())
	t.Cleanup(func() { _ = terminal.Process.Kill() })
	run := c.awaitListed(c.send(200, "GET /api/events", "").Body, func(run apiRun) bool { return run.Result == "" })
	at := "/api/runs/" + run.ID
	c.equal("cancellable", run.Cancellable, false)
	c.refused(409, "POST "+at+"/cancel", "", "Ctrl-C")

	early := c.until(c.stream("GET "+at+"/events", ""), event.CallStarted)
	rest := c.stream("GET "+at+"/events", "", "Last-Event-ID: "+early[len(early)-1].ID)
	c.release("go")
	pieced, whole := slices.Concat(early, c.until(rest, "end")), c.until(c.stream("GET "+at+"/events", ""), "end")
	c.equal("a resumed stream misses and repeats nothing", slices.EqualFunc(pieced, whole, func(a, b streamed) bool { return a.Message == b.Message }), true)
	c.equal("the last event", whole[len(whole)-2].event.Kind, event.RunFinished)
	c.equal("the result", whole[len(whole)-1].run.Result, event.Complete)
	c.ok(terminal.Wait())
	for _, id := range []string{"3", "-1", "x", "99999999"} {
		c.refused(400, "GET "+at+"/events", "", "no event of this run", "Last-Event-ID: "+id)
	}
	c.refused(400, "POST /api/runs", `{"plan": "files"}`, "dex/files is checked out")
}

func TestAPIEndsTheStreamOfAKilledRun(t *testing.T) {
	c := newAPIClient(t, `plan() { await never; }`)
	terminal := c.world.Command(c.repo, "git-dex", "plan", "--yes", "files")
	c.ok(terminal.Start())
	t.Cleanup(func() { _ = terminal.Process.Kill() })
	run := c.awaitListed(c.send(200, "GET /api/events", "").Body, func(apiRun) bool { return true })
	stream := c.stream("GET /api/runs/"+run.ID+"/events", "")
	c.ok(terminal.Process.Kill())
	_ = terminal.Wait()
	c.equal("the result", c.awaitMessage(stream, "end").run.Result, event.Interrupted)
}

func TestAPIDecidesATerminalDraft(t *testing.T) {
	c := newAPIClient(t, "")
	for _, name := range []string{"good", "bad", "later"} {
		_ = c.world.Command(c.repo, "git-dex", "plan", name).Run() // With nobody to ask, it keeps the draft.
		c.equal("approved", askAPI[apiPlan](c, 200, "GET /api/plans/"+name, "").Approved, false)
	}
	c.refused(409, "POST /api/plans/good/approve", `{"revision": "old"}`, "has changed")
	c.refused(409, "POST /api/plans/good/revise", `{"feedback": "less"}`, "/api/runs")
	c.send(200, "POST /api/plans/good/approve", "{}")
	c.send(200, "POST /api/plans/bad/reject", "{}")
	c.equal("plans", len(askAPI[[]apiPlan](c, 200, "GET /api/plans", "")), 2)
	c.equal("the approved plan runs", askAPI[apiRun](c, 200, "POST /api/runs", `{"plan": "good", "noReview": true}`).Result, event.Complete)

	run := c.awaitMessage(c.stream("POST /api/runs", `{"plan": "later"}`), "waiting").run
	c.equal("the newest run", askAPI[[]apiRun](c, 200, "GET /api/runs", "")[0].Waiting.Plan.Name, "later")
	c.equal("cancelled", askAPI[apiRun](c, 200, "POST /api/runs/"+run.ID+"/cancel", "").Result, event.Interrupted)
	c.equal("the draft is kept", askAPI[apiPlan](c, 200, "GET /api/plans/later", "").Approved, false)
}

func TestAPIStopsRunsAndKeepsTheirWork(t *testing.T) {
	c := newAPIClient(t, `task() { [ "$DEX_TASK" = 1 ] || await go; write; }`)
	c.ok(rig.Files{"plan.md": twoFiles}.Write(c.repo))
	const body = `{"plan": "plan.md", "agent": "scripted", "noReview": true, "noFix": true, "detach": true}`
	run := askAPI[apiRun](c, 202, "POST /api/runs", body)
	c.until(c.stream("GET /api/runs/"+run.ID+"/events", ""), event.Landed)
	c.equal("a second run on the branch", askAPI[apiRun](c, 200, "POST /api/runs", body).Result, event.Incomplete)
	cancelled := askAPI[apiRun](c, 200, "POST /api/runs/"+run.ID+"/cancel", "")
	c.equal("cancelled", cancelled.Result, event.Interrupted)
	c.equal("next", cancelled.Summary.Next, "git dex run two-files --branch dex/two-files --cli scripted --no-fix --no-review")

	stream := c.stream("POST /api/runs", body)
	code, _ := c.Stop()
	c.equal("exit code", code, 130)
	c.equal("the stream's end", c.awaitMessage(stream, "end").run.Result, event.Interrupted)
	c.release("go")
	c.git("dex", "run", "--no-review", "--branch", run.Branch, "two-files")
	c.equal("calls for the first group", strings.Count(c.logged("calls"), "task-1"), 1)
	c.equal("commits", c.git("rev-list", "--count", "main.."+run.Branch), "2")
}

func TestAPIRunOutlastsItsClients(t *testing.T) {
	// The output is more than a socket's buffers hold.
	c := newAPIClient(t, `task() { await go; awk 'BEGIN { for (s = "<"; length(s) < 8000; ) s = s s; for (i = 0; i < 400; i++) print s }'; write; }`)
	vanished := c.send(200, "POST /api/runs", `{"prompt": "files", "yes": true, "noReview": true}`, "Accept: text/event-stream")
	at := vanished.Header.Get("Location")
	c.ok(vanished.Body.Close())
	c.send(200, "GET "+at+"/events", "") // This client never reads.
	c.release("go")
	c.equal("the result", askAPI[apiRun](c, 200, "GET "+at+"?wait=true", "").Result, event.Complete)
	size, err := io.Copy(io.Discard, c.send(200, "GET "+at+"/events", "").Body)
	c.ok(err)
	c.equal(fmt.Sprint(size, " bytes are enough to block a writer"), size > 12<<20, true)
}

func TestAPIGuardsEveryRoute(t *testing.T) {
	c := newAPIClient(t, "")
	for _, route := range c.routes() {
		route = strings.NewReplacer("{id}", "some", "{name}", "some").Replace(route)
		for _, header := range []string{"Authorization: ", "Authorization: Bearer ", "Authorization: Bearer " + c.Token[1:]} {
			c.refused(401, route, "", "Authorization: Bearer", header, "Cookie: git-dex="+c.Token)
		}
		c.refused(403, route, "", "Host", "Host: localhost.example.invalid")
		for _, origin := range []string{"null", "http://example.invalid", "http://127.0.0.1:1"} {
			c.refused(403, route, "", "origin", "Origin: "+origin)
		}
	}
	c.send(200, "GET /api/runs?token="+c.Token, "", "Authorization: ", "Origin: "+c.Origin)

	get := func(client *http.Client, address string, status int) apiReply {
		t.Helper()
		response, err := client.Get(address)
		c.ok(err)
		c.ok(response.Body.Close())
		c.equal(address, response.StatusCode, status)
		c.equal("policy", strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none';"), true)
		c.equal("referrers", response.Header.Get("Referrer-Policy"), "no-referrer")
		return apiReply{response}
	}
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	get(browser, c.Origin+"/", 401)
	home := get(browser, c.URL, 200).Request.URL.String()
	c.equal("the address bar shows the token", strings.Contains(home, c.Token), false)
	for _, path := range []string{"", "icon.svg", "api/runs"} {
		get(browser, home+path, 200)
		get(http.DefaultClient, home+path, 401)
	}
	c.equal("an unknown route", get(browser, home+"api/nothing", 404).Header.Get("Content-Type"), "application/json")
	c.equal("a wrong method", get(browser, home+"api/runs/some/cancel", 405).Header.Get("Allow"), "POST")
	c.equal("cookies for another port", len(jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: "/"})), 0)
}

func TestAPIRefusesBadInput(t *testing.T) {
	c := newAPIClient(t, "")
	for body, advice := range map[string]string{
		``:                                   `either "prompt" or "plan"`,
		`{"prompt": "a", "plan": "b"}`:       `either "prompt" or "plan"`,
		`{"promt": "a"}`:                     `unknown field "promt"`,
		`{"prompt": "a", "yes": "no"}`:       "unexpected string at /yes",
		`{"prompt": "a"} }`:                  "text follows",
		`prompt=a`:                           "not the JSON",
		`{"prompt": "a", "model": "big"}`:    `needs an "agent"`,
		`{"prompt": "a", "agent": "nobody"}`: "nobody",
		`{"prompt": "a", "box": "nowhere"}`:  `no box named "nowhere"`,
		`{"prompt": "a", "branch": "a..b"}`:  "a..b",
		`{"prompt": "a", "branch": "main"}`:  "main is checked out",
		"\uFEFF{\"plan\": \"missing\"}\r\n":  `no file named "missing"`,
	} {
		c.refused(400, "POST /api/runs", body, advice)
		c.refused(400, "POST /api/runs", body, advice, "Accept: text/event-stream")
	}
	large := `{"prompt": "` + strings.Repeat("a", 1<<20) + `"}`
	c.refused(413, "POST /api/runs", large, "1 MiB")
	chunked := c.request("POST /api/runs", large)
	chunked.ContentLength = -1
	response, err := http.DefaultClient.Do(chunked)
	c.ok(err)
	c.ok(response.Body.Close())
	c.equal("a large body of no stated length", response.StatusCode, 413)
	c.refused(400, "GET /api/runs?limit=0", "", "from 1 to 1000")
	c.refused(400, "GET /api/commits?branch=--all", "", "not a branch")
	c.refused(400, "GET /api/findings?branch=nothing", "", "not a branch")
	c.refused(404, "GET /api/runs/nothing/events", "", "GET /api/runs")
	c.refused(404, "GET /api/plans/start.txt", "", "GET /api/plans")
	c.equal("calls", c.logged("calls"), "")
	c.equal("runs", len(askAPI[[]apiRun](c, 200, "GET /api/runs", "")), 0)
}
