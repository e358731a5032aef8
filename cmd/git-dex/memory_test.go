package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

// TestRandomRewrites checks that every line a branch adds has been in some prompt, whatever became of its history,
// and that rewriting alone costs no call. DEX_TEST_SEEDS asks for more seeds.
func TestRandomRewrites(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("DEX_TEST_SEEDS"))
	for seed := range max(seeds, 2) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			reviewRandomRewrites(t, rand.New(rand.NewPCG(uint64(seed), 0)))
		})
	}
}

func reviewRandomRewrites(t *testing.T, random *rand.Rand) {
	dir := t.TempDir()
	repo := filepath.Join(dir, "repo")
	world, err := newWorld(dir)
	if err != nil {
		t.Fatal(err)
	}
	sh := func(script string) string {
		t.Helper()
		out, err := rig.Output(world.Command(repo, "sh", "-ec", script))
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	if err := (rig.Files{"agent.sh": `review() { cat "$prompt" >>"$LOG/shown"; clean; }`}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if err := world.InitRepo(repo, rig.Files{"start.txt": "start\n"}); err != nil {
		t.Fatal(err)
	}
	const commit, review = "; git add -A; git commit -q --allow-empty -m Step", "git dex review --reviewers quality"
	sh("for f in f0 f1 f2; do seq 60 >$f; done" + commit + "; git switch -qc topic; echo own >own" + commit + "; " + review)
	for step := range 16 {
		// The branch edits below line 30 and the base at the top, so that rebases are clean.
		name, line := fmt.Sprint("f", random.IntN(3)), 30+random.IntN(25)
		moves := []struct {
			script string
			free   bool
		}{
			{"git commit -q --amend --allow-empty -m Reworded", true},
			{"git reset -q --soft main" + commit, true},
			{fmt.Sprintf("git switch -q main; sed -i 1ibase%d %s%s; git rebase -q main topic", step, name, commit), true},
			{fmt.Sprintf("sed -i %dinew%d %s%s", line, step, name, commit), false},
			{fmt.Sprintf("sed -i '%ds/$/ /' %s%s", line, name, commit), false},
			{fmt.Sprintf("echo new%d >>own%s", step, commit), false},
			{"git checkout main -- " + name + commit, false},
			{fmt.Sprintf("echo wide%d >>%s%s; echo narrow%[1]d >>%[2]s%[3]s; %s --base-ref HEAD~", step, name, commit, review), false},
		}
		move := moves[random.IntN(len(moves))]
		t.Log(move.script)
		before := sh(`cat "$LOG/calls"`)
		sh(move.script + "; " + review)
		if move.free && sh(`cat "$LOG/calls"`) != before {
			t.Fatal("rewriting history cost a call")
		}
		shown, added := addedLines(sh(`cat "$LOG/shown"`)), addedLines(sh("git diff main...HEAD; echo end"))
		if len(added) == 0 {
			t.Fatal("the branch adds nothing")
		}
		for line := range added {
			if !shown[line] {
				t.Fatalf("no reviewer was shown %q", line)
			}
		}
	}
}

// addedLines returns the lines that diffs add, each after its file's name.
func addedLines(diffs string) map[string]bool {
	added, file := map[string]bool{}, ""
	for line := range strings.Lines(diffs) {
		if name, isHeader := strings.CutPrefix(line, "+++ "); isHeader {
			file = name
		} else if strings.HasPrefix(line, "+") {
			added[file+line] = true
		}
	}
	return added
}
