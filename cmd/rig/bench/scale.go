package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"git-dex/cmd/rig"
	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
)

// cost is what one command or route took.
type cost struct {
	name   string
	time   time.Duration
	memory int64
}

// scale does each job at its usual size and at ten times that. A row shows the command that grew most.
func scale(l *lab) []row {
	var rows []row
	var memory []growth
	var hungriest cost
	for _, job := range []struct {
		name    string
		measure func(l *lab, times int) []cost
	}{
		{"500 to 5,000 files, 100 to 1,000 findings, 30 to 300 commits", scaleReview},
		{"200 to 2,000 past runs", scaleHistory},
		{"50 to 500 groups", scalePlan},
	} {
		usual, large := job.measure(l, 1), job.measure(l, 10)
		var times []growth
		fmt.Fprintln(os.Stderr, " ", job.name)
		for i, before := range usual {
			after := large[i]
			fmt.Fprintf(os.Stderr, "    %-40s %9s %9s %9s %9s\n", before.name, elapsed(before.time), elapsed(after.time), size(before.memory), size(after.memory))
			// Below this, a figure is mostly noise.
			const least = 10 * time.Millisecond
			times = append(times, growth{before.name, float64(after.time) / float64(max(before.time, least))})
			memory = append(memory, growth{before.name, float64(after.memory) / float64(before.memory)})
			if after.memory > hungriest.memory {
				hungriest = after
			}
		}
		// Growth with the square of the job would give 100.
		rows = append(rows, steepest("Growth in time, "+job.name, times, 15))
	}
	return append(rows, steepest("Growth in peak memory, in any of those", memory, 10),
		row{work: "Peak memory, in any of those at the larger size: `" + hungriest.name + "`", got: size(hungriest.memory)})
}

type growth struct {
	name   string
	factor float64
}

func steepest(work string, all []growth, target float64) row {
	worst := slices.MaxFunc(all, func(a, b growth) int { return cmp.Compare(a.factor, b.factor) })
	return row{work: work + ": `" + worst.name + "`", got: figure{worst.factor, "times"}, target: figure{target, "times"}}
}

// scalePlan runs a chain, so that each group has a dependency and a longer history than the last.
func scalePlan(l *lab, times int) []cost {
	groups := 50 * times
	// Each group rewrites one file, or the tree that git checks out would grow with the plan.
	l.behave(`task() { echo "$DEX_TASK" >task.txt && git add task.txt && git commit -qm "Do task $DEX_TASK" && echo Done.; }`)
	repo := l.newRepo(smallRepo)
	costs := []cost{l.costOnce(repo, "run", "--no-review", l.newPlan(layers(slices.Repeat([]int{1}, groups)...)))}
	costs[0].name = "run"
	l.expectCommits(repo, groups)
	var runs []event.Run
	check(json.Unmarshal([]byte(l.dex(repo, "runs", "--json").stdout), &runs))
	costs = slices.Concat(costs,
		l.commandCosts(repo, runs[0].ID, "show write-files", "show RUN", "status", "runs", "log", "score", "run --no-review write-files"),
		l.routeCosts(repo, runs[0].ID, "plans", "plans/write-files", "runs", "runs/RUN", "runs/RUN/events", "commits?limit=1000"),
		[]cost{l.costOnce(repo, "clean")})
	return costs
}

// scaleReview has five reviewers report different findings, each in one of its calls. Half are major, and the verifier rejects those.
func scaleReview(l *lab, times int) []cost {
	files, findings, commits := 500*times, 100*times, 30*times
	l.behave(fmt.Sprintf(`review() {
	if ! mkdir "$LOG/$DEX_REVIEWER-%[1]d" 2>/dev/null; then echo '{"complete": true, "findings": []}'; return; fi
	awk -v who="$DEX_REVIEWER" 'BEGIN {
		first = index("qisted", substr(who, 1, 1)) - 1; if (first > 4) first = 4
		printf "{\"complete\": true, \"findings\": ["
		for (n = first; n < %[1]d; n += 5)
			printf "%%s{\"severity\": \"%%s\", \"file\": \"new%%d/file%%d.txt\", \"line\": 3, \"title\": \"Fault %%d\", \"detail\": \"It is wrong.\"}", (n > 4 ? "," : ""), (n %% 2 ? "minor" : "major"), n / 20, n * 5, n
		print "]}"
	}'
}
verify() {
	awk -F'"' 'BEGIN { printf "{\"resolutions\": [" }
		$2 == "id" { printf "%%s{\"id\": \"%%s\", \"status\": \"rejected\", \"reason\": \"It is right.\"}", (n++ ? "," : ""), $4 }
		END { print "]}" }' "$DEX_FINDINGS"
}`, findings))
	repo := l.newRepo(smallRepo)
	var stream strings.Builder
	for commit := range commits {
		stream.WriteString("commit refs/heads/feature\ncommitter Bench <bench@example.invalid> now\ndata 10\nAdd files\n")
		if commit == 0 {
			stream.WriteString("from refs/heads/main\n")
		}
		for i := commit * files / commits; i < (commit+1)*files/commits; i++ {
			stream.WriteString(importedFile(fmt.Sprintf("new%d/file%d.txt", i/100, i), strings.Repeat(fmt.Sprintf("A line of new file %d.\n", i), 10)))
		}
	}
	l.fastImport(repo, stream.String())
	must(l.Git(repo, "switch", "feature"))
	costs := []cost{l.costOnce(repo, "review")}
	listed := l.dex(repo, "findings", "--all", "--json").stdout
	expect("findings", strings.Count(listed, `"Fault `), findings)
	expect("rejected findings", strings.Count(listed, `"rejected"`), findings/2)
	return slices.Concat(costs,
		l.commandCosts(repo, "", "review --base-ref main", "findings --all", "status", "log", "score"),
		l.routeCosts(repo, "", "findings", "commits?limit=1000"),
		scaleUndo(l, repo))
}

// scaleUndo takes back a finalize that squashed the branch.
func scaleUndo(l *lab, repo string) []cost {
	tip := must(l.Git(repo, "rev-parse", "HEAD"))
	must(l.Git(repo, "branch", "-f", "main", must(l.Git(repo, "commit-tree", "-p", "main", "-m", "Move on", "main^{tree}"))))
	l.dex(repo, "finalize")
	undo := l.costOnce(repo, "undo")
	expect("the tip after undo", must(l.Git(repo, "rev-parse", "HEAD")), tip)
	return []cost{undo}
}

// scaleHistory puts copies of a real run's record on the ledger, ten to a day, and asks for the oldest.
func scaleHistory(l *lab, times int) []cost {
	l.behave("")
	repo := l.newRepo(smallRepo)
	l.dex(repo, "run", l.newPlan(layers(2)))
	var runs []event.Run
	check(json.Unmarshal([]byte(l.dex(repo, "runs", "--json").stdout), &runs))
	record := must(l.Git(repo, "show", "dex/ledger:"+ledger.Dated("runs", runs[0].ID+".json")))
	var stream strings.Builder
	stream.WriteString("commit refs/dex/ledger\ncommitter Bench <bench@example.invalid> now\ndata 5\nRuns\nfrom refs/dex/ledger^0\n")
	var oldest string
	for i := range 200 * times {
		oldest = fmt.Sprintf("%s-%06x", runs[0].Started.Add(-time.Duration(i+10)*24*time.Hour/10).Format("20060102-150405.000"), i)
		stream.WriteString(importedFile(ledger.Dated("runs", oldest+".json"), strings.ReplaceAll(record, runs[0].ID, oldest)))
	}
	l.fastImport(repo, stream.String())
	return slices.Concat(
		l.commandCosts(repo, oldest, "runs", "show RUN", "show write-files", "status", "score"),
		l.routeCosts(repo, oldest, "runs", "runs/RUN"))
}

func importedFile(path, content string) string {
	return fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
}

func (l *lab) fastImport(repo, stream string) {
	cmd := l.Command(repo, "git", "fast-import", "--quiet", "--date-format=now")
	cmd.Stdin = strings.NewReader(stream)
	must(rig.Output(cmd))
}

// costOnce takes CPU time, which a busy machine changes little.
func (l *lab) costOnce(repo string, args ...string) cost {
	result, peak := l.sampled(repo, args...)
	return cost{strings.Join(args, " "), result.cpu, peak}
}

// commandCosts measures commands that can be repeated, with and without --json. RUN stands for the run's id.
func (l *lab) commandCosts(repo, run string, commands ...string) (costs []cost) {
	for _, command := range commands {
		for _, line := range []string{command, command + " --json"} {
			c := cost{name: line}
			c.time = medianOf(3, func() time.Duration {
				once := l.costOnce(repo, strings.Fields(strings.ReplaceAll(line, "RUN", run))...)
				c.memory = max(c.memory, once.memory)
				return once.time
			})
			costs = append(costs, c)
		}
	}
	return costs
}

// routeCosts gives each route a server of its own, and divides its CPU time among five replies.
func (l *lab) routeCosts(repo, run string, routes ...string) (costs []cost) {
	measure := func(route string) cost {
		served := must(l.Serve(repo))
		defer served.Stop()
		const replies = 5
		for range replies {
			_, body := callAPI(served, "GET", "/api/"+strings.ReplaceAll(route, "RUN", run), "")
			must(io.Copy(io.Discard, body))
			check(body.Close())
		}
		peak := highWaterMark(served.Pid())
		served.Stop()
		return cost{"GET /api/" + route, served.CPU() / replies, peak}
	}
	for _, route := range routes {
		costs = append(costs, measure(route))
	}
	return costs
}
