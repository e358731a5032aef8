package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

// randomAgent acts out the traits in each group's file. The check refuses broken files, markers, and two rivals without a truce.
const randomAgent = `
has() { grep -qw "$1" "$WORK/traits/$DEX_TASK"; }
task() {
	for id in $(cat "$WORK/depends/$DEX_TASK"); do [ -e "task-$id.txt" ] || exit 1; done
	! has slow || sleep 0.2
	! has conflicts || echo "$DEX_TASK" >>shared.txt
	! has rival || touch "rival-$DEX_TASK"
	! has breaks && ! has hopeless || touch "broken-$DEX_TASK"
	write
}
repair() { has hopeless || rm -f "broken-$DEX_TASK"; touch truce; echo Mended.; }
resolve() {
	if ! has careless || [ "$turn" -gt 1 ]; then
		grep -x '[0-9]*' shared.txt >"$TMPDIR/both"
		cp "$TMPDIR/both" shared.txt
	fi
	git add -A
	echo Resolved.
}
`

const randomCheck = `! ls | grep -q ^broken- && ! grep -q '^[<=>]' shared.txt && { [ -e truce ] || [ "$(ls | grep -c ^rival-)" -lt 2 ]; }`

type randomGroup struct {
	id              string
	depends, traits []string
	lands           bool
}

func randomGroups(random *rand.Rand) []randomGroup {
	groups := make([]randomGroup, 6+random.IntN(3))
	for i := range groups {
		group := randomGroup{id: strconv.Itoa(i + 1)}
		for _, trait := range []struct {
			name   string
			chance float64
		}{{"slow", 0.3}, {"conflicts", 0.6}, {"careless", 0.3}, {"rival", 0.3}, {"breaks", 0.25}, {"hopeless", 0.1}} {
			if random.Float64() < trait.chance {
				group.traits = append(group.traits, trait.name)
			}
		}
		group.lands = !slices.Contains(group.traits, "hopeless")
		for _, earlier := range groups[:i] {
			if random.IntN(5) == 0 {
				group.depends, group.lands = append(group.depends, earlier.id), group.lands && earlier.lands
			}
		}
		groups[i] = group
	}
	return groups
}

// TestRandomPlans runs seeded plans. DEX_TEST_SEEDS asks for more of them.
func TestRandomPlans(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("DEX_TEST_SEEDS"))
	for seed := range max(seeds, 3) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			runRandomPlan(t, randomGroups(random), 3+random.IntN(4))
		})
	}
}

func runRandomPlan(t *testing.T, groups []randomGroup, jobs int) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	repo := filepath.Join(dir, "repo")
	world, err := newWorld(dir)
	must(err)
	git := func(args ...string) []string {
		t.Helper()
		out, err := world.Git(repo, args...)
		must(err)
		return strings.Fields(out)
	}
	files, wantCode := rig.Files{"agent.sh": randomAgent, "plan.md": "# Random\n"}, 0
	for _, group := range groups {
		depends := strings.Join(group.depends, ", ")
		if depends == "" {
			depends = "none"
		}
		files["plan.md"] += fmt.Sprintf("## Task %s: Step %[1]s\nDepends: %s\n", group.id, depends)
		files["depends/"+group.id], files["traits/"+group.id] = strings.Join(group.depends, " "), strings.Join(group.traits, " ")
		if !group.lands {
			wantCode = 1
		}
	}
	must(files.Write(dir))
	must(world.InitRepo(repo, rig.Files{"shared.txt": "0\n"}))
	git("config", "dex.check", randomCheck)

	run := world.Command(repo, "git", "dex", "run", "../plan.md", "--no-review", "--jobs", strconv.Itoa(jobs))
	output, _ := run.CombinedOutput()
	t.Logf("%+v\n%s", groups, output)
	if code := run.ProcessState.ExitCode(); code != wantCode {
		t.Fatalf("git dex exited with %d, not %d", code, wantCode)
	}
	if odd := append(git("rev-list", "--merges", "HEAD"), git("status", "--porcelain")...); len(odd) > 0 {
		t.Errorf("merges or changed files: %q", odd)
	}
	landed := git("log", "--reverse", "--format=%(trailers:key=Dex-Task,valueonly)", "main..")
	wantLines, wantLanded := []string{"0"}, []string{}
	for _, group := range groups {
		if !group.lands {
			continue
		}
		wantLanded = append(wantLanded, group.id)
		if slices.Contains(group.traits, "conflicts") {
			wantLines = append(wantLines, group.id)
		}
		for _, id := range group.depends {
			if slices.Index(landed, id) > slices.Index(landed, group.id) {
				t.Errorf("%s landed before %s", group.id, id)
			}
		}
	}
	commits := git("rev-list", "main..")
	if !slices.Equal(slices.Sorted(slices.Values(landed)), wantLanded) || len(commits) != len(landed) {
		t.Errorf("%d commits landed %q, not %q", len(commits), landed, wantLanded)
	}
	if lines := slices.Sorted(slices.Values(git("show", "HEAD:shared.txt"))); !slices.Equal(lines, wantLines) {
		t.Errorf("the shared file has %q, not %q", lines, wantLines)
	}
	for _, commit := range commits {
		git("checkout", "--quiet", commit)
		if err := world.Command(repo, "sh", "-c", randomCheck).Run(); err != nil {
			t.Errorf("%s fails the check: %v", commit, err)
		}
	}
}
