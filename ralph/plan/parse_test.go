package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"git-dex/gitx/config"
	"git-dex/ralph/plan"
)

// md lets fixtures write a backtick as ´.
func md(text string) string { return strings.ReplaceAll(text, "´", "`") }

func mustParse(t *testing.T, source string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(source))
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	return p
}

// shape prints each group as id:title/steps, with x if ticked and <dependencies.
func shape(p *plan.Plan) string {
	var groups []string
	for _, g := range p.Groups {
		text := fmt.Sprintf("%s:%s/%d", g.ID, g.Title, len(g.Steps))
		if g.Ticked {
			text += "x"
		}
		if len(g.Depends) > 0 {
			text += "<" + strings.Join(g.Depends, ",")
		}
		groups = append(groups, text)
	}
	return strings.Join(groups, " ")
}

var pool = md(`# Pool connections
Keep the API.

## Checks
- ´go test ./...´

## Task 1: Add the pool
Depends: none
Agent: codex
Check: ´go test ./pool´
Check: go vet ./pool
- [ ] Write pool.Pool
  - [x] Name it

## Task 2: Document it
Depends: none
- [ ] Write the page

## Task 3: Use it
Depends: 1
- [ ] Call the pool

## Success criteria
- [ ] It is fast
`)

const prd = `{
  "project": "Shop",
  "description": "Add a cart",
  "userStories": [
    {"id": "US-2", "title": "Show", "acceptanceCriteria": ["a", "b"], "priority": 2, "passes": false},
    {"id": "US-1", "title": "Store", "description": "Keep it", "priority": 1, "passes": true},
    {"id": 3, "title": "Pay", "priority": "3", "dependsOn": ["US-1"]},
    {"id": "a b,c", "title": "Log", "dependsOn": [], "passes": null}
  ]
}`

func TestParseFillsTheModel(t *testing.T) {
	p := mustParse(t, pool)
	first := p.Groups[0]
	for name, pair := range map[string][2]string{
		"title":        {p.Title, "Pool connections"},
		"context":      {p.Context, md("# Pool connections\nKeep the API.\n\n## Checks\n- ´go test ./...´\n\n## Success criteria\n- [ ] It is fast")},
		"checks":       {strings.Join(p.Checks, ";"), "go test ./..."},
		"shape":        {shape(p), "1:Add the pool/2 2:Document it/1 3:Use it/1<1"},
		"body":         {p.Groups[2].Body, "## Task 3: Use it\nDepends: 1\n- [ ] Call the pool"},
		"steps":        {strings.Join(first.Steps, ";"), "Write pool.Pool;Name it"},
		"agent":        {first.Agent, "codex"},
		"group checks": {strings.Join(first.Checks, ";"), "go test ./pool;go vet ./pool"},
		// Branches record keys, so a change here reopens finished work.
		"key": {first.Key, "e7e2659e739f"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s = %q, want %q", name, pair[0], pair[1])
		}
	}
	if got, want := p.PathLengths(), map[string]int{"1": 2, "2": 1, "3": 1}; !maps.Equal(got, want) {
		t.Errorf("PathLengths = %v, want %v", got, want)
	}
	for id, want := range map[string]string{"3": "3", "Task 3": "3", " TASK 02": "2", "#1": "1", "9": "", "": ""} {
		if g, found := p.Group(id); g.ID != want || found != (want != "") {
			t.Errorf("Group(%q) = %q, %v", id, g.ID, found)
		}
	}
}

var layouts = []struct{ name, source, want string }{
	{"tasks without boxes", "### Task 1: A\n**Step 1: Test**\nDepends: none\n\nRun it.\n### Task 2: B\n", "1:A/2 2:B/0<1"},
	{"iterations", "## Iteration 1 - A\n- [x] a\n## Iteration 2\n- [ ] b", "1:A/1x 2:b/1<1"},
	{"tasks in an iteration", "## Iteration 1\n### Task 1: A\n- [ ] a\n### Task 2: B\n- [ ] b", "1:A/1 2:B/1<1"},
	{"tasks in phases", "### Phase 1: P\n#### Task 1.1: A\n**Files:**\n- a.go\n\n- [x] a\n### Phase 2: Q\n#### Task 2.1: B\n**Dependencies**: Task 1.1 (pool)", "1.1:A/1x 2.1:B/0<1.1"},
	{"subtasks", "## Task 1: A\n### Task 1.1: B\n- [ ] a\n### Notes\n- [ ] b\n### Task 2: C\n", "1:A/2 2:C/0<1"},
	{"decorated headings", "## ✅ **Task 2a:** A\n## TASK-3. B\n## Task C: D\n## Task list\n- [ ] z", "2a:A/0 3:B/0<2a C:D/0<2a,3"},
	{"sections", "# T\n## Hoch\n* [ ] a\n+ [~] b\n1. [-] c\n- [ ]* d\n- [] e\n## 完了\n- [X] f\n## Notes\n- g", "1:Hoch/5 2:完了/1x<1"},
	{"numbered sections", "## 2. A\n- [ ] 2.1 a\n- [ ] 2.2 b\n## Phase 5: B\n- [ ] T001 c", "2:A/2 5:B/1<2"},
	{"restarting labels", "## P\n### Step 1: A\n- [ ] a\n## Q\n### Step 1: B\n- [ ] b", "1:A/1 2:B/1<1"},
	{"numbered boxes", "# T\n- [x] 1. A\n- [x] 1.1 a\n- [ ] 2. B\n  Depends: none\n  - [ ] 2.1 b\n- [ ]* 3. C", "1:A/2x 2:B/2 3:C/1<1,2"},
	{"a step's dependency only adds", "- [ ] 1. A\n- [ ] 1.1 a\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 3.1 c\n- [ ] 3.2 d\n  - _Depends: 1.1, 3.1_", "1:A/2 2:B/1<1 3:C/3<1,2"},
	{"no heading", "1. [ ] a\n2. [ ] b", "1:a/2"},
	{"not boxes", "## A\n- [x] a\n- [x](url)\n- [P] b\n\n´´´\n- [ ] c\n´´´\n<!--\n- [ ] d\n-->\n\n    - [ ] e\n", "1:A/1x"},
	{"boxes in html", "## A\n<details>\n- [ ] a\n</details>", "1:A/1"},
	{"nested fences", "## Task 1: A\n- [ ] a\n´´´md\n´´´sh\nx\n´´´\n## Task 9: No\n´´´\n## Task 2: B\n´´´go\ny\n´´´", "1:A/1 2:B/1<1"},
	{"a rule under text", "## Task 1: A\n## Task 2: B\nDepends: none\n---\nDo it.\n---\n- [ ] b", "1:A/0 2:B/1"},
	{"boxes under Checks", "## A\n- [ ] a\n## Checks\n- [ ] ´make´", "1:A/1"},
	{"a forward dependency", "## Task 1: A\nDepends: 2\n## Task 2: B\nDepends: -", "1:A/0<2 2:B/0"},
	{"deep nesting", "## A\n" + strings.Repeat("- ", 99) + "[ ] a", "1:A/1"},
	{"prd.json", prd, "US-1:Store/1x US-2:Show/2<US-1 3:Pay/0<US-1 a-b-c:Log/0"},
}

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		if got := shape(mustParse(t, md(c.source))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSavedFormsGiveTheSamePlan(t *testing.T) {
	describe := func(p *plan.Plan) string {
		for i := range p.Groups {
			p.Groups[i].Body = ""
		}
		return fmt.Sprint(p.Title, p.Checks, p.Groups)
	}
	forms := map[string]string{
		"front matter": "---\ntitle: x\n# Task 7\ntodo:\n- [ ] y\n---\n" + pool,
		"tabs":         strings.NewReplacer("  - ", "\t- ", "- ", "-\t", ": ", ":\t", "## ", "##\t").Replace(pool),
		"nbsp":         strings.NewReplacer("- [ ] ", "-\u00a0[\u00a0]\u00a0", "## Task ", "##\u00a0Task\u00a0", ": ", ":\u00a0").Replace(pool),
		"setext":       strings.NewReplacer("## Task 2: Document it", "Task 2: Document it\n---", "# Pool connections", "Pool connections\n===").Replace(pool),
		"bold":         strings.NewReplacer("Depends:", "**DEPENDS:**", "Agent:", "- **agent**:", "Check:", "**Check:**").Replace(pool),
		"double space": strings.ReplaceAll(pool, "\n", "  \n\n"),
		"colour":       strings.ReplaceAll(pool, "\n", "\x1b[0m\n\x1b[1;32m"),
		"wrapped":      strings.ReplaceAll(pool, "Call the", "Call\n  the"),
	}
	for name, encode := range encodings {
		forms[name] = string(encode(pool))
	}
	want := describe(mustParse(t, pool))
	for name, source := range forms {
		if got := describe(mustParse(t, source)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestDepends(t *testing.T) {
	for want, lines := range map[string][]string{
		"":  {"Depends: none", "depends: -", "Depends: Nothing.", "Depends: N/A", "Dependencies: None", "Depends: (none)", "Depends: none (runs beside 1)", "Depends: none — can start at once"},
		"1": {"Depends: 1 (needs the pool)", "- **Depends on:** Task 1", "**Depends: #1**", "_Depends: 01_", "Depends: ´1´ <!-- pool -->", "Depends: 1 — needs the pool", "Dependencies: pg\nDepends: 1"},
		"1,3": {
			"Depends: 3, 1", "Depends: Task 1 and Task 3", "Depends: Tasks 1 & 3", "Depends: 1 3", "Depends: [1, 3]", "Depends: 1, and 3",
			"Depends: 1\nDepends: 3", "Depends on:\n- Task 1 (pool)\n- Task 3", "Depends: 1,\n3", "Depends: 1 (a, b), 3 (c)",
		},
		"1,2,3":   {"Depends: 1-3", "Depends: Tasks 1–3", "Depends: Task 1 through Task 3", "Depends: 1..3", "Depends: 1 - 3"},
		"1,2,3,4": {"", "Dependencies: express, pg", "Dependencies: sqlite3", "Dependencies:", "Depends on: Task 1, which exports the pool", "´´´\nDepends: 1\n´´´"},
	} {
		for _, text := range lines {
			p := mustParse(t, md("## Task 1\n## Task 2\n## Task 3\n## Task 4\n## Task 5\n"+text+"\n- [ ] a"))
			if got := strings.Join(p.Groups[4].Depends, ","); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestLargePlansListFewDependenciesButWaitForAll(t *testing.T) {
	const size = 5000
	var source strings.Builder
	for i := 1; i <= size; i++ {
		fmt.Fprintf(&source, "## Task %d\n%s\n", i, []string{"- [ ] a", "- [x] a", "Depends: none\n- [ ] a"}[i%3])
	}
	p := mustParse(t, source.String())
	edges := 0
	awaited := map[string]bool{"4998": true}
	for _, g := range slices.Backward(p.Groups) {
		edges += len(g.Depends)
		for _, id := range g.Depends {
			awaited[id] = awaited[id] || (awaited[g.ID] && !g.Ticked)
		}
	}
	for _, g := range p.Groups[:4998] {
		if !awaited[g.ID] {
			t.Fatalf("4998 does not wait for %s through open groups", g.ID)
		}
	}
	if edges > 3*size {
		t.Errorf("%d dependencies for %d groups", edges, size)
	}
}

func TestChecks(t *testing.T) {
	for source, want := range map[string]string{
		"- ´a b´\n* Unit: ´c d´ (fast)\n1. Run ´e f´ and ´g h´\n- [ ] ´make´ must pass": "a b;c d;e f;g h;make",
		"- go test ./...\n- make lint\n- ./x.sh\n- test -f a\n- CI=1 npm test\n- false": "go test ./...;make lint;./x.sh;test -f a;CI=1 npm test;false",
		"´´´sh\n# unit\na \\\n  b\n\nc\n´´´":                                            "a b;c",
		"´´´console\n$ a\nok\n´´´\n´´´json\n{}\n´´´":                                    "a",
		"´´´\ncd web\nnpm test\n´´´":                                                    "set -e\ncd web\nnpm test",
		"### Web\n- ´´echo ´a´ b´´":                                                     "echo ´a´ b",
		"Run them all.\n- All tests pass\n- make sure it builds\n- go through the docs\n- none\n- Update ´README.md´\n" +
			"- ´Pool´ is safe\n- ´pool´: closes\n- Never run: ´make deploy´\n- tests pass\n- 测试通过": "",
	} {
		for _, heading := range []string{"## Checks", "### validation commands:"} {
			p := mustParse(t, md(heading+"\n"+strings.ReplaceAll(source, "### Web", "#### Web")+"\n\n#### Task 1\n"))
			if got := strings.Join(p.Checks, ";"); got != md(want) {
				t.Errorf("%q: got %q, want %q", source, got, md(want))
			}
		}
	}
}

func TestErrors(t *testing.T) {
	const two = "## Task 1\n## Task 2\n"
	for _, c := range [][2]string{
		{"\ufeff \n", "is empty"},
		{strings.Repeat("a", config.MaxFileSize+1), "limit of 4 MiB"},
		{"a\x00b", "binary"},
		{"# Title\nProse", "no task group"},
		{two + "\n## task 01", `line 4: duplicate id "01", first used on line 1`},
		{two + "Depends: 7", `line 3: unknown dependency "7"`},
		{two + "Dependencies: Task 7", `line 3: unknown dependency "7"`},
		{two + "Depends: 2", "line 3: group 2 depends on itself"},
		{"## Task 1\nDepends: 2\n## Task 2", "line 2: dependency cycle: 1 -> 2 -> 1 (2 names no"},
		{two + "Depends: the pool", "line 3: unclear dependency"},
		{two + "Depends:", "line 3: unclear dependency"},
		{two + "Depends: none, 1", "line 3: unclear dependency"},
		{two + "Depends: Phase 1", "line 3: unclear dependency"},
		{two + "## Task 3\nDepends: 1 or 2", "line 4: unclear dependency"},
		{two + "## Task 3\nDepends: 1 (and 2)", "line 4: unclear dependency"},
		{two + "## Task 3\nDepends: 2-1", "line 4: unclear dependency"},
		{"## Task 1\nDependencies: needs Task 2 first\n## Task 2", "line 2: unclear dependency"},
		{two + "Agent: a\nAgent: b", "line 4: a second agent"},
		{two + "Check: frob all", "line 3: cannot tell"},
		{two + "Check: ´make", "line 3: the command's closing backtick"},
		{"## Task 1\n´´´\n## Task 2\n", "line 2: this code fence is never closed"},
		{"## Task 1\n<!--\n- [ ] a\n", "line 2: this comment is never closed"},
		{"{\"userStories\": [\n{,}]}", "line 2: the plan is not valid JSON"},
		{"// note\n{}", "line 1: the plan is not valid JSON"},
		{`{"name": "x"}`, "userStories"},
		{"{\"userStories\": [\n{\"passes\": \"no\"}]}", `line 2: "passes" has the wrong type`},
		{`{"userStories": [{"title": "a", "dependsOn": ["b"]}]}`, `line 1: unknown dependency "b"`},
	} {
		if _, err := plan.Parse([]byte(md(c[0]))); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestCovers(t *testing.T) {
	before := mustParse(t, "## Task 1: A\n- [ ] 1.1 a\n- [ ] 1.2 b\n## Task 2: A\n- [ ] a").Groups
	for source, want := range map[string][]bool{
		"## Task 7: A\n- [x] 7.1 b":                    {true},
		"## Task 1: A\n- [ ] a\n- [ ] c":               {false},
		"## Task 1: B\n- [ ] a":                        {false},
		"## Task 1: A\n- [ ] a\n## Task 2: A\n- [ ] a": {true, false},
	} {
		for i, later := range mustParse(t, source).Groups {
			if got := before[0].Covers(later); got != want[i] {
				t.Errorf("%q, group %d: Covers = %v", source, i, got)
			}
		}
	}
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{
		"Add the Pool!": "add-the-pool", "../a..b.lock @{x}": "a-b-lock-x", "Пул 接続 हिंदी": "пул-接続-हिंदी", "⚠️ !": "", "NUL": "nul-plan",
		strings.Repeat("abcdef ", 9): "abcdef-abcdef-abcdef-abcdef-abcdef", strings.Repeat("接", 20): strings.Repeat("接", 13),
	} {
		if got := plan.Slug(text); got != want {
			t.Errorf("Slug(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(md(c.source)))
	}
	for _, encode := range encodings {
		f.Add(encode(pool))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		p, err := plan.Parse(source)
		if err != nil {
			return
		}
		lengths := p.PathLengths()
		for _, g := range p.Groups {
			if strings.ContainsAny(g.ID, " ,\n\t\x1b") || g.ID == "" || lengths[g.ID] < 1 || len(lengths) != len(p.Groups) {
				t.Fatalf("bad id %q", g.ID)
			}
		}
		ticked, err := plan.Tick(source, p.Groups[0].Key)
		if err != nil {
			t.Fatal(err)
		}
		if after := mustParse(t, string(ticked)); !slices.Equal(keys(after), keys(p)) {
			t.Fatalf("Tick changed the groups: %q", ticked)
		}
	})
}
