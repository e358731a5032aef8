package main

import (
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig/terminal"
)

const (
	shiftTab = "\x1b[Z"
	// idle matches the hints that show while no work is under way.
	idle = "Shift-Tab mode"
)

const talker = `chat() { echo "Answer $turn."; }
`

func (d desk) session() *terminal.Terminal {
	term := d.dex()
	term.Await(idle)
	return term
}

// send enters a line, and waits for a pattern and the end of the work.
func send(term *terminal.Terminal, line, pattern string) {
	term.Type(line + terminal.Enter)
	term.Await(pattern + "(?s:.*)" + idle)
}

func TestSessionStreamsAnAnswerAndKeepsTheConversation(t *testing.T) {
	d := newDesk(t, `chat() { printf '# Title %s\n\n- **first** \033]0;owned\007\n' "$turn"; await go; echo '- last'; }`)
	term := d.session()
	term.Await(`^\[chat\] +planning +execution +repo on main$(?s:.*): 0 landed`)
	send(term, "/remember Use tabs", `1\. Use tabs`)
	term.Type("what's here?" + terminal.Enter)
	term.Await("^• first ␛]0;owned␇$")
	d.write("log/go", "")
	term.Await("^Title 1\n\n• first.*\n• last$(?s:.*)" + idle)
	matches(t, 1, "Title 1", term.Screen())
	matches(t, 0, "\x1b]0;owned", term.Output())
	term.Type(terminal.CtrlD)
	term.AwaitExit(0)

	term = d.session()
	term.Await("1 earlier question")
	term.Type(terminal.Up + terminal.Up)
	term.Await("^› /remember Use tabs$")
	term.Type(terminal.CtrlC)
	send(term, "\x1b[200~one\r\ttwo\x1b[201~\nthree\\\rfour", "^Title 2")
	for _, want := range []string{"Use tabs", "what's here", "Title 1", "one\n\ttwo\nthree\nfour"} {
		matches(t, 1, want, d.log("chat.prompt"))
	}
}

func TestSessionPlansEditsAndBuilds(t *testing.T) {
	d := newDesk(t, numberedDrafts)
	d.write("editor", "#!/bin/sh\necho 'Title?'; read -r title; printf '# %s\\n## Task 1: Write one\\n- [ ] one\\n' \"$title\" >\"$1\"\n")
	d.Setenv("GIT_EDITOR", filepath.Join(d.dir, "editor"))
	term := d.session()
	term.Type(shiftTab + shiftTab + "write one" + terminal.Enter)
	pick(term, "Accept", revise)
	term.Await("What should change")
	term.Type("shorter" + terminal.Enter)
	term.Await("Draft 2")
	pick(term, "Accept", edit)
	term.Await(`^Title\?`)
	term.Type("Mine" + terminal.Enter)
	pick(term, "Send my edits", keepEdits)
	term.Await(`^COMPLETE.*\nNext: /finalize$(?s:.*)\[execution\] +repo on dex/write-one$(?s:.*)1 landed, 1 first try(?s:.*)` + idle)
	matches(t, 1, "^Do task 1$", d.git("log", "--format=%s"))
	send(term, "/plan", "Plan write-one: Mine")
	send(term, "/diff", `^\+1$`)
	send(term, "/review", "^› /review(?s:.*)^COMPLETE +0 agent calls")
	send(term, "/finalize", "^› /finalize(?s:.*)^COMPLETE")
	send(term, "/score", "FIRST TRY")
	send(term, "/agents", "^› /agents(?s:.*)ROLES")
	send(term, "/run --nonsense", "^error: .*nonsense")
}

func TestSessionOutlivesCtrlCAndResumes(t *testing.T) {
	d := newDesk(t, `task() { echo Waiting; await go; write; }`)
	term := d.session()
	term.Type("/mode planning" + terminal.Enter + "write two" + terminal.Enter)
	term.Await("^> Accept")
	term.Type(terminal.CtrlC)
	term.Await("^INTERRUPTED" + "(?s:.*)" + idle)
	term.Type("/resume" + terminal.Enter)
	pick(term, "Accept", accept)
	term.Await("^COMPLETE(?s:.*)" + idle)
	matches(t, 0, "^task", d.log("calls"))
	term.Type("/run --no-review" + terminal.Enter)
	term.Await("Waiting")
	term.Type(terminal.CtrlC)
	term.Await("^› /run(?s:.*)^INTERRUPTED" + "(?s:.*)" + idle)
	d.write("log/go", "")
	send(term, "/run --slip", "^error: .*slip") // A mistyped command is not the one to resume.
	send(term, "/resume", "^COMPLETE +2 commits")
	matches(t, 1, "^plan$", d.log("calls"))
	matches(t, 0, "^review", d.log("calls"))
}

func TestSessionTakesNoEnterThatWasMeantForOtherText(t *testing.T) {
	d := newDesk(t, numberedDrafts+`plan() { await go; draft; }`)
	term := d.session()
	term.Type("/plan write one" + terminal.Enter + "next thought")
	term.Await("^› next thought")
	d.write("log/go", "")
	term.Await("^  Accept$")
	term.Type(terminal.Enter + "rej" + terminal.Enter)
	term.Await("was rejected(?s:.*)^› next thought$(?s:.*)" + idle)
	send(term, terminal.CtrlC+"/resume", "^› /resume\nerror: ")
	matches(t, 1, "^plan$", d.log("calls"))
}

func TestSessionCompletesAndFitsWithoutColour(t *testing.T) {
	d := newDesk(t, talker)
	d.Setenv("NO_COLOR", "1")
	term := d.session()
	term.Type("/mo\tex\t" + terminal.Enter)
	term.Await(`\[execution\]`)
	term.Type(shiftTab)
	send(term, "/nope", "/nope is not a command")
	term.Resize(40, 12)
	term.Await(`^  Shift-Tab mode.{22}…$`)
	term.Type(strings.Repeat("x", 40))
	term.Await("^› x{37}\n  xxx$")
	send(term, "", "^Answer 1")
	matches(t, 1, `\[chat\]`, term.Screen())
	matches(t, 0, `\x1b\[[0-9;]*[1-9][0-9;]*m`, term.Output())
	term.Type("/exit" + terminal.Enter)
	term.AwaitExit(0)
}

func TestSessionRestoresTheTerminal(t *testing.T) {
	// ABRT ends a Go program as a panic in any goroutine does: with a report, and no deferred call.
	for signal, code := range map[string]string{"TERM": "130", "HUP": "130", "ABRT": "2", "KILL": "137"} {
		t.Run(signal, func(t *testing.T) {
			d := newDesk(t, `chat() { echo Thinking; await never; }`)
			if err := d.Allow("stty"); err != nil {
				t.Fatal(err)
			}
			term := terminal.Start(t, d.Command(d.repo, "sh", "-c", `before=$(stty -g)
sh -c 'echo $$ >../pid; exec git-dex' 2>/dev/null; code=$?
until [ "$(stty -g)" = "$before" ]; do sleep 0.02; done; echo "restored $code"; read -r _`), 80, 24)
			term.Await(idle)
			term.Type("why?" + terminal.Enter)
			term.Await("Thinking")
			if err := d.Command(d.dir, "sh", "-c", "kill -"+signal+" $(cat pid)").Run(); err != nil {
				t.Fatal(err)
			}
			term.Await("restored " + code)
			term.AwaitOutput(`\x1b\[\?2004h(?s:.*)\x1b\[\?2004l`)
			if !term.CursorVisible() {
				t.Error("the cursor is hidden")
			}
		})
	}
}

func TestSessionOutlivesCtrlCInTheEditor(t *testing.T) {
	d := newDesk(t, talker)
	d.Setenv("GIT_EDITOR", "echo Editing; read -r _ #")
	term := d.session()
	term.Type("/plan write two" + terminal.Enter)
	pick(term, "Accept", edit)
	term.Await("^Editing")
	term.Type(terminal.CtrlC)
	term.Await("^INTERRUPTED(?s:.*)" + idle)
	send(term, "still there?", "^Answer 1")
}
