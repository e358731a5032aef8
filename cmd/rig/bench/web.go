package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"git-dex/cmd/rig"
	"git-dex/ralph/event"
)

// web measures how soon a client hears of an event, and what clients cost a run.
func web(l *lab) []row {
	l.behave(`think() { for i in 1 2 3 4 5 6 7 8 9 10; do echo "Step $i"; sleep 0.03; done; }`)
	var alone, watched, delays []time.Duration
	for range 3 {
		wall, _ := servedRun(l, 0)
		alone = append(alone, wall)
		wall, heard := servedRun(l, 50)
		watched, delays = append(watched, wall), append(delays, heard...)
	}
	return append(page(l), []row{
		{work: "An event reaches one of 50 clients: median", got: elapsed(median(delays)), target: elapsed(200 * time.Millisecond)},
		{work: "An event reaches one of 50 clients: slowest", got: elapsed(slices.Max(delays)), target: elapsed(200 * time.Millisecond)},
		{work: "A run of 10 groups with 50 clients, against none", baseline: elapsed(median(alone)), got: elapsed(median(watched)), target: elapsed(median(alone) * 11 / 10)},
	}...)
}

// callAPI returns the reply's Location and body.
func callAPI(served *rig.Served, method, path, body string) (string, io.ReadCloser) {
	request := must(http.NewRequest(method, served.Origin+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+served.Token)
	response := must(http.DefaultClient.Do(request)) //nolint:bodyclose // The caller closes it.
	expect(path+" succeeds", response.StatusCode < 300, true)
	return response.Header.Get("Location"), response.Body
}

// servedRun runs a chain through the API. As a page does, each client follows the run and the list of runs.
func servedRun(l *lab, clients int) (wall time.Duration, delays []time.Duration) {
	repo := l.newRepo(smallRepo)
	served := must(l.Serve(repo))
	defer served.Stop()
	plan := must(json.Marshal(l.newPlan(layers(slices.Repeat([]int{1}, chainGroups)...))))
	at, started := callAPI(served, "POST", "/api/runs", `{"detach": true, "noReview": true, "plan": `+string(plan)+`}`)
	check(started.Close())
	var mu sync.Mutex
	var followers sync.WaitGroup
	ends := 0
	for range clients {
		_, list := callAPI(served, "GET", "/api/events", "")
		_, stream := callAPI(served, "GET", at+"/events", "")
		connected := time.Now()
		go func() { _, _ = io.Copy(io.Discard, list) }()
		followers.Go(func() {
			defer list.Close()
			defer stream.Close()
			for message := range rig.Messages(stream) {
				var happened event.Event
				mu.Lock()
				if message.Name == "end" {
					ends++
				} else if json.Unmarshal([]byte(message.Data), &happened) == nil && happened.Time.After(connected) {
					delays = append(delays, time.Since(happened.Time))
				}
				mu.Unlock()
			}
		})
	}
	_, ended := callAPI(served, "GET", at+"?wait=true", "")
	defer ended.Close()
	var run event.Run
	check(json.NewDecoder(ended).Decode(&run))
	followers.Wait()
	expect("the result", run.Result, event.Complete)
	expect("commits", len(run.Commits), chainGroups)
	expect("streams that ended", ends, clients)
	expect("events were heard", len(delays) >= clients*chainGroups, true)
	return time.Duration(run.Seconds * float64(time.Second)), delays
}

// fronts measures what each front adds to the start of a program that has all else that the commands import.
// That includes net/http, through ralph/agent, so it is measured on its own as well.
func fronts(l *lab) []row {
	build := func(packages ...string) string {
		dir := must(os.MkdirTemp(l.Temp, "front-"))
		check(rig.Files{"main.go": `package main; import _ "` + strings.Join(packages, `"; import _ "`) + `"; func main() {}`}.Write(dir))
		compile := exec.Command("go", "build", "-o", filepath.Join(dir, "main"), filepath.Join(dir, "main.go"))
		compile.Env = append(os.Environ(), "CGO_ENABLED=0")
		must(rig.Output(compile))
		return filepath.Join(dir, "main")
	}
	added := func(name string, others ...string) row {
		with, without := build(append(others, name)...), build(others...)
		extra := medianOf(101, func() time.Duration { return l.run(l.Home, with).wall - l.run(l.Home, without).wall })
		return row{work: "Added to the start of every command by `" + name + "`", got: elapsed(extra), target: elapsed(5 * time.Millisecond)}
	}
	commands := []string{"git-dex/cmd/job", "git-dex/cmd/ui", "git-dex/hooks"}
	return []row{added("git-dex/cmd/web", commands...), added("net/http", "os"), added("git-dex/cmd/shell", commands...)}
}
