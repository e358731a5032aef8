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

// TestRandomFinalize checks over random histories that the finalized tree is that of a plain merge, that a second
// finalize changes nothing, and that undo restores the very commit. DEX_TEST_SEEDS asks for more seeds.
func TestRandomFinalize(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("DEX_TEST_SEEDS"))
	for seed := range max(seeds, 4) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			finalizeRandomHistory(t, rand.New(rand.NewPCG(uint64(seed), 0)), []string{"fold", "none", "fold", "all"}[seed%4])
		})
	}
}

// historyTools are the shell functions of a random history. A merge that conflicts keeps the lines of both sides.
const historyTools = `
pick() { git ls-files "$1" | awk -v n="$2" '{ f[NR] = $0 } END { print f[n % NR + 1] }'; }
commit() { git add -A; git commit -q --allow-empty -m "$1"; }
merge() { git merge -q --no-ff --no-commit "$1" >/dev/null 2>&1 || sed -i '/^[<=>]\{7\}/d' *.txt; git add -A; }
git switch -qc topic
for f in a b c d e f; do seq -f "$f%g" 40 >$f.txt; done; printf 'a\0' >a.bin; printf 'b\0' >b.bin
commit Start; git branch -f main
`

// history writes the shell script of a random branch and its base.
type history struct {
	*rand.Rand
	steps    int
	subjects []string
}

func (h *history) change() string {
	h.steps++
	text := fmt.Sprintf(`"$(pick '*.txt' %d)"`, h.IntN(100))
	switch h.IntN(12) {
	case 0:
		return fmt.Sprintf("git mv %s 'moved %d.txt'", text, h.steps)
	case 1:
		return fmt.Sprintf("[ $(ls *.txt | wc -l) -lt 4 ] || git rm -qf %s", text)
	case 2:
		return fmt.Sprintf(`printf 'binary\000%d' >"$(pick '*.bin' %d)"`, h.steps, h.IntN(2))
	case 3:
		return "chmod +x " + text
	case 4:
		return fmt.Sprintf("mkdir -p dir; seq -f new%d-%%g 40 >dir/new%[1]d.txt", h.steps)
	case 5:
		return fmt.Sprintf("sed -i %diadded%d %s", 1+h.IntN(40), h.steps, text)
	case 6:
		return ":"
	}
	return fmt.Sprintf("sed -i %dcchanged%d %s", 1+4*h.IntN(5), h.steps, text)
}

func (h *history) commit() string {
	change, message := h.change(), fmt.Sprintf("Step %d.", h.steps)
	if len(h.subjects) == 0 || h.IntN(2) == 0 {
		h.subjects = append(h.subjects, message)
	} else {
		target := h.subjects[h.IntN(len(h.subjects))]
		message = []string{
			"fixup! " + target, "squash! " + target + "\n\nMore.", "amend! " + target + "\n\nReworded.", "wip", message + "\n\nDex-Fixes: review",
		}[h.IntN(5)]
	}
	return change + "; commit '" + message + "'\n"
}

func (h *history) baseCommit() string {
	return "git switch -q main; " + h.change() + "; commit Base; git switch -q topic\n"
}

func (h *history) script() string {
	var script strings.Builder
	script.WriteString("echo own >own; commit Own\n")
	for range 14 {
		switch h.IntN(9) {
		case 0:
			script.WriteString(h.baseCommit() + h.baseCommit() + "merge main; " + h.change() + "; commit 'Merge main'\n")
		case 1:
			script.WriteString("git switch -qC side HEAD~\n" + h.commit() + h.commit() + "git switch -q topic; merge side; commit 'Merge side'\n")
		default:
			script.WriteString(h.commit())
		}
	}
	return script.String() + h.baseCommit() + h.baseCommit()
}

func finalizeRandomHistory(t *testing.T, random *rand.Rand, mode string) {
	dir := t.TempDir()
	repo := filepath.Join(dir, "repo")
	world, err := newWorld(dir)
	if err == nil {
		err = world.InitRepo(repo, rig.Files{"start": "start\n"})
	}
	if err != nil {
		t.Fatal(err)
	}
	try := func(script string) (string, error) { return rig.Output(world.Command(repo, "sh", "-ec", script)) }
	sh := func(script string) string {
		t.Helper()
		out, err := try(script)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	script := (&history{Rand: random}).script()
	t.Log(script)
	sh(historyTools + script)
	// The base gives up commits until it merges cleanly, so that every seed tests the property.
	want := sh("until git merge-tree --write-tree main topic >/dev/null; do git branch -f main main~; done; git merge-tree --write-tree main topic")
	const state = "git rev-parse HEAD; git symbolic-ref HEAD; git status --porcelain"
	before, finalize := sh(state), "git dex finalize --squash "+mode

	if _, err := try(finalize); err != nil {
		// A commit may conflict with the base though the whole branch does not, and the scripted agent resolves nothing.
		if mode == "all" || !strings.HasPrefix(sh(`cat "$LOG/calls"`), "resolve") {
			t.Fatal(err)
		}
		if after := sh(state); after != before {
			t.Fatalf("a failed finalize left %s, not %s", after, before)
		}
		t.Log("one commit conflicts with the base")
		finalize = "git dex finalize --squash all"
		sh(finalize)
	}
	if got := sh("git rev-parse 'HEAD^{tree}'"); got != want {
		t.Fatalf("the tree differs from a plain merge's:\n%s", sh("git diff "+want+" "+got))
	}
	if odd := sh("git rev-list --merges main..; git rev-list ..main; git status --porcelain"); odd != "" {
		t.Fatalf("the branch is not a clean line on its base: %s", odd)
	}
	if first, second := sh(state), sh(finalize+" >/dev/null; "+state); first != second {
		t.Fatalf("a second finalize changed the branch:\n%s", sh("git log --oneline --graph topic 'topic@{1}'"))
	}
	if after := sh("git gc -q --prune=now; git dex undo >/dev/null; " + state); after != before {
		t.Fatalf("undo left %s, not %s", after, before)
	}
}
