package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/terminal"
)

// desk is a user's world and repository, for tests in a pseudo-terminal.
type desk struct {
	*rig.World
	t         *testing.T
	dir, repo string
}

// newDesk takes the shell functions that redefine the scripted agent's roles.
func newDesk(t *testing.T, agent string) desk {
	t.Parallel()
	dir := t.TempDir()
	world, err := newWorld(dir)
	if err != nil {
		t.Fatal(err)
	}
	d := desk{world, t, dir, filepath.Join(dir, "repo")}
	if err := world.InitRepo(d.repo, rig.Files{"start.txt": "start\n"}); err != nil {
		t.Fatal(err)
	}
	d.write("agent.sh", agent)
	return d
}

func (d desk) write(name, text string) {
	d.t.Helper()
	if err := (rig.Files{name: text}).Write(d.dir); err != nil {
		d.t.Fatal(err)
	}
}

// log reads one of the scripted agent's files.
func (d desk) log(name string) string {
	d.t.Helper()
	text, err := os.ReadFile(filepath.Join(d.dir, "log", name))
	if err != nil {
		d.t.Fatal(err)
	}
	return string(text)
}

func (d desk) git(args ...string) string {
	d.t.Helper()
	output, err := d.Git(d.repo, args...)
	if err != nil {
		d.t.Fatal(err)
	}
	return output
}

// dex starts git-dex in a window of 80 by 24.
func (d desk) dex(args ...string) *terminal.Terminal {
	d.t.Helper()
	return terminal.Start(d.t, d.Command(d.repo, append([]string{"git-dex"}, args...)...), 80, 24)
}

// matches requires that many matches of the pattern in the text.
func matches(t *testing.T, count int, pattern, text string) {
	t.Helper()
	if got := len(regexp.MustCompile("(?m)"+pattern).FindAllString(text, -1)); got != count {
		t.Errorf("%d matches of %q, not %d, in:\n%s", got, pattern, count, text)
	}
}

// pick moves down a menu to a choice, and takes it.
func pick(term *terminal.Terminal, first string, down int) {
	term.Await("^> " + first)
	term.Type(strings.Repeat(terminal.Down, down) + terminal.Enter)
}

// Choices at the approval question, and after an edit.
const (
	accept, revise, edit, reject = 0, 1, 2, 3
	sendEdits, keepEdits         = 0, 1
)

const numberedDrafts = `draft() { printf '# Draft %s\n## Task 1: Write one\n- [ ] one\n' "$turn"; }
plan() { draft; }
`

const asksFirst = numberedDrafts + `plan() { if [ $turn = 1 ]; then printf '## Questions\n- Which colour?\n- Which size?\n'; else draft; fi; }`

func TestTerminalAnswerReviseAccept(t *testing.T) {
	d := newDesk(t, asksFirst)
	term := d.dex("plan", "Paint it")
	term.Await(`Which colour\?\n\? Answer:`)
	term.Type("blue\rnot red" + terminal.Enter)
	term.Await(`Which size\?\n\? Answer:`)
	term.Type(terminal.Enter)
	pick(term, "Accept", revise)
	term.Await(`What should change\?`)
	term.Type("Use two coats" + terminal.Enter)
	term.Await("# Draft 3")
	pick(term, "Accept", accept)
	term.AwaitExit(0)
	term.Await(`^COMPLETE  3 agent calls.*\nNext: git dex run paint-it\z`)
	matches(t, 1, `(?s)Answer: blue not red\n.*none given.*# Draft 2.*Use two coats`, d.log("plan.prompt"))
	matches(t, 1, `^Request.*\nQuestions.*\nAnswers.*\nDraft.*\nFeedback.*\nDraft.*\nAccept`, d.git("log", "--reverse", "--format=%s", "dex/ledger"))
	matches(t, 1, `^\+Use two coats$`, d.git("log", "-p", "dex/ledger"))
}

func TestTerminalEdit(t *testing.T) {
	d := newDesk(t, numberedDrafts)
	d.git("config", "core.editor", `echo '- [ ] my own step' >>`)
	term := d.dex("plan", "Paint it")
	pick(term, "Accept", edit)
	pick(term, "Send my edits", sendEdits)
	term.Await("# Draft 2")
	matches(t, 1, `^\+- \[ \] my own step$`, d.log("plan.prompt"))
	pick(term, "Accept", edit)
	pick(term, "Send my edits", keepEdits)
	term.AwaitExit(0)
	matches(t, 2, "^plan$", d.log("calls"))
	matches(t, 1, `(?s)"approved": true.*# Draft 2.*my own step`, d.git("dex", "show", "--json"))
}

func TestTerminalEditThatCannotRunIsNotOffered(t *testing.T) {
	d := newDesk(t, numberedDrafts)
	d.git("config", "core.editor", `echo 'Depends: 9' >>`)
	term := d.dex("plan", "Paint it")
	pick(term, "Accept", edit)
	term.Await(`(?s)cannot run as it stands.*> Send my edits to the planner\n  Edit again\n  Discard my edits`)
	pick(term, "Send my edits", 2)
	pick(term, "Accept", accept)
	term.AwaitExit(0)
	matches(t, 0, "Depends: 9", d.git("log", "-p", "dex/ledger"))
}

func TestTerminalStrayEnterAcceptsNothing(t *testing.T) {
	d := newDesk(t, numberedDrafts+"plan() { await go; draft; }")
	term := d.dex("Paint it")
	term.Await(`plan +\d+s +scripted`)
	term.Type(terminal.Enter + "stray")
	term.AwaitOutput("stray") // Its echo shows that it has arrived.
	d.write("log/go", "")
	pick(term, "Accept", reject)
	term.AwaitExit(3)
	term.Await("^The draft was rejected")
	matches(t, 0, "error|^Next", term.Screen())
	matches(t, 0, "task", d.log("calls"))
	matches(t, 1, "^No current plan", d.git("dex", "status"))
}

func TestTerminalShowsTheRepair(t *testing.T) {
	d := newDesk(t, "task() { echo broken >it; }\nrepair() { echo mended >it; }")
	d.write("plan.md", "# One\n## Task 1: Write it\n")
	d.git("config", "dex.check", "! grep -s broken it")
	term := d.dex("run", "--no-review", "../plan.md")
	term.AwaitExit(0)
	term.Await(`^task 1: .* failed\ntask 1 repair: calling scripted\ntask 1: landed`)
}

func TestTerminalInterruptLosesNothing(t *testing.T) {
	d := newDesk(t, asksFirst)
	term := d.dex("Paint it")
	term.Await(`\? Answer:`)
	term.Type(terminal.CtrlC)
	term.AwaitExit(130)

	term = d.dex("Paint it")
	term.Await(`Which colour\?\n\? Answer:`)
	term.Type(terminal.Enter)
	term.Await(`Which size\?\n\? Answer:`)
	term.Type(terminal.Enter)
	term.Await("^> Accept")
	term.Type("e")
	term.Await("^> Edit")
	term.Type(terminal.CtrlD)
	term.AwaitExit(130)
	term.Await(`^Next: git dex run paint-it\z`)
	matches(t, 1, "# Draft", term.Output())
	if !term.CursorVisible() {
		t.Error("the cursor is left hidden")
	}

	term = d.dex("run", "paint-it", "--no-review")
	pick(term, "Accept", accept)
	term.AwaitExit(0)
	matches(t, 2, "^plan$", d.log("calls"))
}

func TestTerminalBoard(t *testing.T) {
	d := newDesk(t, `plan() { for i in $(seq 40); do printf '## Task %s: Write the file with number %s and say so at length\nDepends: %s\n- [ ] x\n' $i $i $([ $i -le 2 ] && echo none || echo 2); done; }
task() { printf 'Reading \033[2J\n'; await go; if [ $DEX_TASK = 1 ]; then write; else echo 'BLOCKED: no key'; fi; }`)
	d.Setenv("NO_COLOR", "1")
	term := d.dex("-y", "--name", "many", "Write many files")
	term.Await(`(^. +[12] +Write the file.* \d+s +scripted: Reading ␛\[2J\n){2}(^·.*\n){9}… and 29 open\z`)
	term.Resize(30, 8)
	term.Await(`(^. +\d +Write the.*\n){5}… and 35 open\z`)
	term.Resize(80, 60)
	d.write("log/go", "")
	term.AwaitExit(3)
	term.Await(`^INCOMPLETE  1 commit on dex/many, 3 agent calls.*\nNext: git dex run many\z`)
	term.Await("^  … and 33 more open$")
	matches(t, 0, "Reading|… and 35", term.Screen())
	matches(t, 0, "\x1b\\[[0-9;]*m", term.Output())

	term = d.dex("runs")
	term.AwaitExit(0)
	term.Await(`\ARUN .*\n\w+ .* many +INCOMPLETE .*\z`)
}

func TestTerminalInterruptClearsTheBoard(t *testing.T) {
	d := newDesk(t, "task() { echo Reading; await never; }")
	term := d.dex("-y", "Write two files")
	term.Await("scripted: Reading")
	term.Type(terminal.CtrlC)
	term.AwaitExit(130)
	term.Await(`^INTERRUPTED .*\nNext: git dex run write-two-files\z`)
	matches(t, 0, "Reading", term.Screen())
	matches(t, 1, "^Interrupted", term.Screen())
}

func TestTerminalRejectedAmendmentLeavesThePlan(t *testing.T) {
	d := newDesk(t, numberedDrafts)
	d.git("dex", "plan", "-y", "Paint it")
	term := d.dex("plan", "--amend", "Paint it twice")
	term.Await("# Draft 2")
	pick(term, "Accept", reject)
	term.AwaitExit(3)
	matches(t, 1, `(?s)"title": "Draft 1".*"approved": true`, d.git("dex", "show", "--json"))
}
