package plan_test

import (
	"slices"
	"strings"
	"testing"

	"git-dex/ralph/plan"
)

var wrappers = []string{
	"PLAN",
	"Sure. Here it is:\n\nPLAN",
	"## Critique\n- Too long\n\nPLAN",
	"Here:\n´´´markdown\nPLAN´´´\n\nShall I go on?",
	"´´´\nPLAN´´´",
	"´´´´md\nPLAN´´´´\nThen:\n´´´sh\ngit dex run\n´´´\n",
	"´´´md\nPLAN´´´\n\nThen:\n´´´\ngit dex run\n´´´\n",
	"## Task 2 is too big\nSplit it.\n´´´go\nx\n´´´\n## Better\n~~~markdown\nPLAN~~~\nDone.",
}

func TestExtract(t *testing.T) {
	for _, want := range []string{
		pool,
		md("# T\n## Checks\n´´´\nmake\n´´´\n## Task 1: A\n´´´go\nx\n´´´\n- [ ] a\n"),
		md("# T\n## Task 1: A\nWrite:\n´´´markdown\n## Task 5\n- [ ] example\n´´´\n## Task 2: B\n- [ ] b\n"),
	} {
		for _, wrapper := range wrappers {
			answer := strings.Replace(md(wrapper), "PLAN", want, 1)
			if got := plan.Extract(strings.ReplaceAll(answer, "\n", "\r\n")); got != want {
				t.Errorf("Extract(%q) = %q", answer, got)
			}
		}
	}
	if got := plan.Extract(md("Here:\n´´´json\n" + prd + "\n´´´\nBye")); got != prd+"\n" {
		t.Errorf("prd.json: got %q", got)
	}
}

func TestQuestions(t *testing.T) {
	for answer, want := range map[string][]string{
		"Hm.\n## Questions\nI need:\n1. Which DB?\n   - pg\n   - mysql\n2. How big?\n\nThanks!": {"Which DB?\n   - pg\n   - mysql", "How big?"},
		"´´´markdown\n## Questions\n- [ ] Which DB?\n´´´":                                       {"Which DB?"},
		"## Questions\nWhich DB?\nHow big?\n## Notes\nNone":                                     {"Which DB?", "How big?"},
		"## Questions\nWhich DB?\n- pg\n- mysql":                                                {"Which DB?\n- pg\n- mysql"},
		"## Open questions\n### Which DB?\n- pg":                                                {"Which DB?\n- pg"},
		"## Questions\n- None.":                                                                 nil,
		"## Questions\nNo open questions.":                                                      nil,
		"## Questions\n- Which DB?\n## Task 1: A":                                               nil,
		"Which DB?": nil,
	} {
		if got := plan.Questions(md(answer)); !slices.Equal(got, want) {
			t.Errorf("Questions(%q) = %q, want %q", answer, got, want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, wrapper := range wrappers {
		f.Add(strings.Replace(md(wrapper), "PLAN", "# T\n## Task 1\n- [ ] a\n", 1))
	}
	f.Add("## Questions\n1. Which?\n   - a\n\nWhy?")
	f.Fuzz(func(t *testing.T, answer string) {
		if got := plan.Extract(answer); len(got) > len(answer)+1 {
			t.Fatalf("Extract added text: %q", got)
		}
		if slices.Contains(plan.Questions(answer), "") {
			t.Fatal("empty question")
		}
	})
}
