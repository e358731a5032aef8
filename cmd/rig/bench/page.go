package main

import (
	"fmt"
	"slices"
	"time"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/browser"
)

const stamps = 40

// stampWatcher notes, once the frame that shows a stamp has been drawn, how long ago the agent printed it.
const stampWatcher = `
	window.delays = new Map();
	new MutationObserver(() => {
		const shown = document.querySelector('#output').textContent;
		setTimeout(() => {
			for (const [, printed] of shown.matchAll(/stamp (\d+)/g)) if (!delays.has(printed)) delays.set(printed, Date.now() - printed);
		});
	}).observe(document.body, { subtree: true, childList: true });
	true`

// page measures the time from an agent's line to the dashboard in Chromium, while the other groups of a large run land.
func page(l *lab) []row {
	l.behave(fmt.Sprintf(`think() {
		until [ -e "$LOG/watched" ]; do sleep 0.05; done
		[ "$DEX_TASK" != 1 ] || for i in $(seq %d); do echo "stamp $(date +%%s%%3N)"; sleep 0.11; done
	}`, stamps))
	repo := l.newRepo(smallRepo)
	served := must(l.Serve(repo))
	defer served.Stop()
	tab := must(browser.Start(l.Home))
	defer tab.Close()
	check(tab.Display(1360, 960, "light"))
	check(tab.Open(served.URL))
	run := l.Command(repo, "git-dex", "run", "--no-review", l.newPlan(layers(100)))
	check(run.Start())
	release := func() error { return rig.Files{"watched": ""}.Write(l.log) }
	defer func() { _, _ = release(), run.Wait() }()

	check(tab.Await("#graph", "4 running"))
	check(tab.Type("g" + browser.Enter))
	check(tab.Await("#timeline", "Only group 1"))
	must(browser.Evaluate[bool](tab, stampWatcher))
	check(release())
	check(tab.Until(fmt.Sprint("delays.size === ", stamps)))
	check(run.Wait())
	l.expectCommits(repo, 100)

	delays := must(browser.Evaluate[[]int64](tab, "[...delays.values()]"))
	slices.Sort(delays)
	reached := func(which string, millis int64) row {
		return row{work: "An agent's line is drawn in Chromium, in a run of 100 groups: " + which, got: elapsed(time.Duration(millis) * time.Millisecond), target: elapsed(200 * time.Millisecond)}
	}
	return []row{reached("median", delays[stamps/2]), reached("slowest", delays[stamps-1])}
}
