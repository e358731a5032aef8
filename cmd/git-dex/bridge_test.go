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

// TestRandomDetours checks that a branch which git merges cleanly is finalized to the same files with no call,
// whatever conflicts its commits have on the way. None undoes a change that the base has too, which a rebase
// keeps undone and a merge does not. DEX_TEST_SEEDS asks for more seeds.
func TestRandomDetours(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("DEX_TEST_SEEDS"))
	for seed := range max(seeds, 3) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random, dir := rand.New(rand.NewPCG(uint64(seed), 0)), t.TempDir()
			repo := filepath.Join(dir, "repo")
			world, err := newWorld(dir)
			if err == nil {
				err = world.InitRepo(repo, rig.Files{"f0": "old\n", "f1": "old\n"})
			}
			if err != nil {
				t.Fatal(err)
			}
			script := []string{"put() { git add -A; git commit -q --allow-empty -m \"$1\"; }\ngit switch -qc topic\n"}
			for step := range 5 {
				file := fmt.Sprint("f", random.IntN(2))
				edits := []string{"echo old >" + file, fmt.Sprintf("echo try%d >%s", step, file), "rm -f " + file}
				script = append(script, fmt.Sprintf("%s; %s; put 'Step %d'\n", edits[random.IntN(len(edits))], []string{":", fmt.Sprintf("echo own >own%d", step)}[random.IntN(2)], step))
			}
			for _, file := range []string{"f0", "f1"} {
				script = append(script, fmt.Sprintf("echo %s >%s; put 'Settle %[2]s'\n", []string{"old", "theirs"}[random.IntN(2)], file))
			}
			end := `git switch -q main; echo theirs >f0; echo theirs >f1; put Theirs; git switch -q topic
merged=$(git merge-tree --write-tree main topic)
git dex finalize --squash ` + []string{"fold", "none"}[random.IntN(2)] + `
git diff --exit-code "$merged" topic >&2
git dex finalize | grep 'already final'
[ ! -s "$LOG/calls" ]`
			if _, err := rig.Output(world.Command(repo, "sh", "-ec", strings.Join(script, "")+end)); err != nil {
				t.Fatal(err)
			}
		})
	}
}
