package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestVariantsAreReadAndTicked(t *testing.T) {
	for _, c := range []struct{ source, groups, lastTicked string }{
		{
			`[{"description": "A", "steps": ["s"], "complete": true}, {"description": "B", "complete": false}]`,
			"1 A [s] [] true; 2 B [B] [1] false", `"B", "complete": true}`,
		},
		{
			`{"stories": [{"id": "S1-a", "title": "A", "dependencies": ["S2-b"], "acceptance_criteria": ["c"]}, {"id": "S2-b", "title": "B", "dependencies": [], "passes": false}]}`,
			"S1-a A [c] [S2-b] false; S2-b B [] [] false", `"passes": true}`,
		},
		{
			`{"tasks": [{"name": "A", "status": "Completed"}, {"name": "B", "dependencies": ["express"], "status": "pending"}]}`,
			"1 A [] [] true; 2 B [] [1] false", `"status": "done"}`,
		},
		{
			`{"phases": [{"tasks": [{"name": "A"}]}, {"tasks": [{"name": "B", "depends_on": [], "status": "done", "passes": false}]}]}`,
			"1 A [] [] false; 2 B [] [] false", `"status": "done", "passes": true}`,
		},
		{"- [x] 1. A\n- [~] 2.* B\n- [ ] 2.1* C\n", "1 A [1. A] [] true; 2 B [2.* B 2.1* C] [1] false", "- [x] 2.* B\n- [x] 2.1* C"},
	} {
		p, err := Parse([]byte(c.source))
		if err != nil {
			t.Fatalf("%s: %v", c.source, err)
		}
		var groups []string
		for _, g := range p.Groups {
			groups = append(groups, fmt.Sprintf("%s %s %v %v %v", g.ID, g.Title, g.Steps, g.Depends, g.Ticked))
		}
		if got := strings.Join(groups, "; "); got != c.groups {
			t.Errorf("%s: got %s, want %s", c.source, got, c.groups)
		}
		if ticked, err := Tick([]byte(c.source), p.Groups[1].Key); err != nil || !strings.Contains(string(ticked), c.lastTicked) {
			t.Errorf("%s: ticked as %s, %v", c.source, ticked, err)
		}
	}
}
