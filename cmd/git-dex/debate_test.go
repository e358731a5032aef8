package main

import (
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/terminal"
)

func TestTerminalRejectedDebateIsHeldAfresh(t *testing.T) {
	d := newDesk(t, `. "$TESTDATA/debate.sh"`)
	if _, err := rig.Output(d.Command(d.repo, "sh", "-c", `sh "$TESTDATA/debaters.sh"`)); err != nil {
		t.Fatal(err)
	}
	term := d.dex("plan", "--debate=left,right", "Paint it")
	term.Await(`round 3 of 5: right agrees(?s:.*)# Counter 2`)
	matches(t, 1, `│ 1\. Objection 1\.`, term.Output())
	pick(term, "Accept", reject)
	term.Await(`Start a fresh debate\?`)
	term.Type("y" + terminal.Enter)
	term.Await(`What was wrong`)
	term.Type("Too many coats" + terminal.Enter)
	term.Await(`round 1 of 5: right agrees(?s:.*)# Draft 2`)
	matches(t, 1, `(?s)Paint it.*I rejected this plan.*Too many coats`, d.log("plan.prompt"))
	matches(t, 1, `Too many coats`, d.log("debate.prompt"))
	matches(t, 0, `Objection|I rejected this plan`, d.log("debate.prompt"))
	pick(term, "Accept", reject)
	term.Await(`Start a fresh debate\? \(y/N\)`)
	term.Type(terminal.Enter)
	term.AwaitExit(3)
	matches(t, 1, "^No current plan", d.git("dex", "status"))
}

func TestTerminalInterruptedFeedbackIsSentAgain(t *testing.T) {
	d := newDesk(t, numberedDrafts+`plan() { [ $turn != 2 ] || { echo Thinking; await never; }; draft; }`)
	term := d.dex("plan", "Paint it")
	pick(term, "Accept", revise)
	term.Await(`What should change\?`)
	term.Type("Use two coats" + terminal.Enter)
	term.Await("scripted: Thinking")
	term.Type(terminal.CtrlC)
	term.AwaitExit(130)

	matches(t, 1, "^# Draft 3$", d.git("dex", "plan", "-y", "Paint it"))
	matches(t, 1, `(?s)# Draft 1.*Use two coats`, d.log("plan.prompt"))
	d.git("dex", "run", "--no-review")
	matches(t, 3, "^plan$", d.log("calls"))
}
