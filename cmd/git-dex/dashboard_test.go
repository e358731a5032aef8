//go:build tools

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/browser"
)

// markup would make an element and a request, if it were ever taken for more than text.
const markup = `<img class=made src=made.png>`

// viewer is a desk with the dashboard open in Chromium.
type viewer struct {
	desk
	*browser.Browser
	server *rig.Served
}

func newViewer(t *testing.T, agent string) viewer {
	v := viewer{desk: newDesk(t, agent)}
	var err error
	v.server, err = v.Serve(v.repo)
	v.must(err)
	t.Cleanup(func() { v.server.Stop() })
	v.Browser, err = browser.Start(t.TempDir())
	v.must(err)
	t.Cleanup(v.Close)
	v.must(v.Display(1280, 900, "light"))
	v.must(v.Open(v.server.URL))
	v.sees("main", "No runs yet")
	return v
}

func (v viewer) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v viewer) sees(selector, text string) {
	v.t.Helper()
	v.must(v.Await(selector, text))
}

// press works a control with Tab and Enter alone.
func (v viewer) press(label string) {
	v.t.Helper()
	v.sees("a, button", label)
	v.must(v.TabTo(label))
	v.must(v.Type(browser.Enter))
}

func (v viewer) holds(condition string) {
	v.t.Helper()
	v.must(v.Until(condition))
}

func (v viewer) do(script string) {
	v.t.Helper()
	_, err := browser.Evaluate[bool](v.Browser, "(async () => {"+script+"; return true})()")
	v.must(err)
}

// stayedInert requires that no markup took effect, no request went elsewhere, and the console is empty.
func (v viewer) stayedInert() {
	v.t.Helper()
	v.holds(`!document.querySelector('.made, main img, main a[href^="javascript"]')`)
	requests, complaints := v.Seen()
	if len(requests) == 0 || len(complaints) > 0 {
		v.t.Errorf("%d requests were seen, and the console has %q", len(requests), complaints)
	}
	for _, request := range requests {
		if !strings.HasPrefix(request, v.server.Origin+"/") || strings.Contains(request, "made.png") {
			v.t.Errorf("the page asked for %s", request)
		}
	}
}

func TestToolsDashboardFollowsARunFromATerminal(t *testing.T) {
	v := newViewer(t, `
plan() { printf '# Two files\n\n## Task 1: Write `+markup+`\n- [ ] one\n\n## Task 2: Write two\n- [ ] two\n'; }
task() {
	printf '%s \033[31mred\033[0m \007\n' '`+markup+`'
	[ "$DEX_TASK" = 2 ] || { for n in 1 2 3 4 5 6; do printf 'line%s %0400d\n' $n 0; done; await more; until [ -e "$LOG/go" ]; do echo later; sleep 0.2; done; }
	echo '`+markup+`' >"task-$DEX_TASK.txt" && commit 'Add `+markup+`'
}
review() { if [ "$DEX_REVIEWER" = quality ]; then report major task-1.txt 1 'Flaw `+markup+`'; else clean; fi; }`)
	run := v.dex("-y", "--no-fix", "write two files")
	v.sees(".node.busy", "Write "+markup)
	v.sees(".node.idle", "Write two")
	v.sees("#output", markup+" red ␇")
	v.sees("#output", "line6")

	v.must(v.Type("o"))
	v.holds(`document.activeElement.matches('.lines') && document.activeElement.scrollTop > 20`)
	v.do(`document.activeElement.scrollTop = 20`)
	v.do(`window.stop()`) // Cuts both streams.
	v.write("log/more", "")
	v.sees("#output", "later")
	v.holds(`document.activeElement.matches('.lines') && document.activeElement.scrollTop === 20`)
	v.holds(`document.activeElement.innerText.split('line6').length === 2`)
	requests, _ := v.Seen()
	matches(t, 2, `/runs/\S+/events`, strings.Join(requests, "\n"))

	v.write("log/go", "")
	run.AwaitExit(1)
	v.sees(".head", "needs fixes")
	v.sees("#graph", "2 done")
	v.sees("#commits", "Add "+markup)
	v.sees(".finding h3", "Flaw "+markup)
	v.sees(".finding .cited", markup)

	v.must(v.Type("g" + browser.Down + browser.Enter))
	v.sees("#graph .details", "2: Write two")
	v.holds(`document.querySelectorAll('.span').length === 1`)

	v.press("Dismiss")
	v.holds(`document.activeElement.id === 'reason'`)
	v.must(v.Type("got it, for good" + browser.Enter))
	v.sees(".finding", "dismissed")
	recorded, err := rig.Output(v.Command(v.repo, "git-dex", "findings", "--json"))
	v.must(err)
	matches(t, 1, `"reason": "got it, for good"`, recorded)
	v.stayedInert()

	v.server.Stop()
	v.sees("[role=alert]", "The server does not answer")
	v.sees("#graph", "2 done")
	v.do(`console.error('a complaint')`)
	if _, complaints := v.Seen(); !slices.Contains(complaints, "console.error") {
		t.Errorf("the console is not watched: it has only %q", complaints)
	}
}

func TestToolsDashboardApprovesOnlyWhatWasRead(t *testing.T) {
	v := newViewer(t, `
plan() {
	if [ "$turn" = 1 ]; then printf '## Questions\n1. Which %s?\n' '`+markup+`'; return; fi
	printf '# Draft\n\nTurn %s, **bold**, %s\n<!-- unseen -->\n[link](javascript:void) ![image](made.png)\n\n' "$turn" '`+markup+`'
	printf '## Task 1: Write one\nCheck: `+"`test -e task-1.txt`"+`\n- [ ] one\n'
}
task() { await go; write; }`)
	v.do(`await fetch('api/runs', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{"prompt": "write", "detach": true}'})`)
	v.sees("#questions", "Which "+markup)
	v.do(`document.querySelector('input').focus()`)
	v.must(v.Type("the green one" + browser.Enter))
	v.sees(".banner", "waits for you")
	matches(t, 1, "the green one", v.log("plan.prompt"))
	v.press("Read the plan")
	for _, text := range []string{"Turn 2, bold, " + markup, "<!-- unseen -->", "[link](javascript:void) ![image](made.png)"} {
		v.sees(".prose", text)
	}
	v.sees("#commands", "test -e task-1.txt")

	v.do(`await fetch('api/plans/' + location.hash.split('=')[1] + '/revise', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{"feedback": "again"}'})`)
	v.sees(".banner", "has changed")
	v.sees(".prose", "Turn 2")
	v.holds(`!document.querySelector('.head button')`)
	v.press("Show the new text")
	v.sees(".prose", "Turn 3")

	v.press("Approve")
	v.sees(".node.busy", "Write one")
	v.press("Cancel run")
	v.press("Yes")
	v.sees(".head", "interrupted")
	v.holds(`!document.querySelector('main .busy')`)

	v.write("log/go", "")
	v.press("Read the plan")
	v.sees(".prose", "Turn 3")
	v.press("Run")
	v.sees(".head", "complete")
	v.sees("#findings", "The reviewers found nothing")
	v.stayedInert()
}

func TestToolsDashboardRejectsADraftFromATerminal(t *testing.T) {
	v := newViewer(t, "")
	v.dex("plan", "write two files").Await("Accept")
	v.sees("nav", "draft")
	v.do(`document.querySelector('nav a[href^="#plan"]').focus()`)
	v.must(v.Type(browser.Enter))
	v.press("Reject")
	v.press("Yes")
	v.holds(`!document.querySelector('nav a[href^="#plan"], .prose')`)
	v.stayedInert()
}

// Whatever the plan's shape and the window's width, groups stay in sight and apart.
func TestToolsDashboardArrangesAnyPlan(t *testing.T) {
	v := newViewer(t, "")
	for _, size := range []int{1, 3, 20, 21, 100} {
		for _, depends := range []string{`[]`, `ids.slice(0, i)`, `i ? [ids[i >> 1]] : []`, `ids.slice(i + 1).filter(id => id * i % 7 === 1)`} {
			v.do(fmt.Sprintf(`
				const { arrange } = await import('./arrange.js');
				const ids = Array.from({ length: %d }, (_, i) => String(i));
				for (const room of [300, 700, 1400]) {
					const { nodes, nodeWidth: w, nodeHeight: h, height } = arrange(ids.map((id, i) => ({ id, depends: %s })), room);
					if (nodes.length !== ids.length) throw new Error('a group is missing');
					for (const a of nodes) {
						if (!(a.x >= 0 && a.x + w <= room && a.y >= 0 && a.y + h <= height)) throw new Error('out of sight: ' + a.group.id);
						if (nodes.some(b => a !== b && Math.abs(a.x - b.x) < w && Math.abs(a.y - b.y) < h)) throw new Error('covered: ' + a.group.id);
					}
				}`, size, depends))
		}
	}
}
