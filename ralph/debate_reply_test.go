package ralph

import (
	"strings"
	"testing"

	"git-dex/ralph/plan"
)

const (
	standingPlan = "# Pool\n\n## Task 1: Add the pool\n- [ ] write it\n"
	betterPlan   = "# Pool\n\n## Task 1: Add the pool\n- [ ] write it\n- [ ] test it\n"
)

var (
	agreements = []string{
		"AGREED", "agreed.", "**AGREED**", "# AGREED", "`AGREED`", "\ufeff\r\nAGREED\r\n", "```\nAGREED\n```", "✅ AGREED!", "**Verdict:** AGREED",
		"AGREED — the plan is sound.", "AGREED\n\nI checked pool.go. No further changes are needed.", "I read the handlers.\n\nAGREED",
		"AGREED\n\n" + standingPlan,
	}
	unclearReplies = []string{
		"", "Looks fine.", "AGREED, but task 1 has no test.", "AGREED, but…", "**AGREED** with changes", "AGREED?", "NOT AGREED", "DISAGREED", "~~AGREED~~",
		"AGREED\n\nHowever, the pool leaks.", "AGREED, provided that it is tested", "AGREED: add a test first", "AGREED\n- the pool leaks",
		"AGREED.\nTask 1 doesn't compile.", "I will not say\nAGREED", "Agreed that the pool leaks", "The pool leaks.", "AGREED, but see:\n" + "## Task 1: A\nDepends: 9\n",
		"Nearly:\n- [ ] add a test\n", "# Critique\n- [ ] add a test\n", "Replace this one:\n\n## Task 1: Add the pool\n- [ ] test it\n",
	}
	// challenges maps an answer that holds betterPlan to its critique.
	challenges = map[string]string{
		betterPlan:                                   "",
		"1. No test.\n\n" + betterPlan:               "1. No test.",
		"AGREED\n\n" + betterPlan:                    "AGREED",
		"# Critique\nNo test.\n\n" + betterPlan:      "# Critique\nNo test.",
		"## Objections\n- No test.\n\n" + betterPlan: "## Objections\n- No test.",
		"No test.\r\n\r\n```markdown\r\n" + betterPlan + "```\r\nThat is all.": "No test.",
		"# Critique\n```sh\n# fails\n```\n" + betterPlan:                       "# Critique\n```sh\n# fails\n```",
	}
)

func TestReadReply(t *testing.T) {
	for _, answer := range agreements {
		if said, err := readReply(answer, standingPlan); err != nil || !said.agreed {
			t.Errorf("%q is read as %+v, %v, and not as agreement", answer, said, err)
		}
	}
	for _, answer := range unclearReplies {
		if said, err := readReply(answer, standingPlan); err == nil {
			t.Errorf("%q is unclear, and read as %+v", answer, said)
		}
	}
	for answer, critique := range challenges {
		if said, err := readReply(answer, standingPlan); err != nil || said.agreed || said.text != betterPlan || said.critique != critique {
			t.Errorf("%q is read as %+v, %v", answer, said, err)
		}
	}
}

func FuzzReadReply(f *testing.F) {
	for _, answer := range append(agreements, unclearReplies...) {
		f.Add(answer)
	}
	for answer := range challenges {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		said, err := readReply(answer, standingPlan)
		switch {
		case err != nil:
		case !said.agreed:
			if _, err := plan.Parse([]byte(said.text)); err != nil {
				t.Errorf("the challenge has no plan: %v", err)
			}
		case !strings.Contains(strings.ToUpper(answer), "AGREED"):
			t.Error("agreement without the word")
		case agrees(answer + "\nBut it leaks."):
			t.Error("a reservation changes nothing")
		}
	})
}
