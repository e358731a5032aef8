package review

import "testing"

func TestUnite(t *testing.T) {
	first := Finding{ID: "a", Reviewers: []string{"quality"}, Severity: Minor, File: "a.go", Line: 10, Title: "Missing nil check on user", Status: Open}
	for _, c := range []struct {
		reviewer, title string
		line, want      int
	}{
		{"testing", "The nil check on the user is missing", 12, 1},
		{"testing", "No nil check on user", 10, 1},
		{"testing", "Missing nil check on order", 11, 2},
		{"testing", "Missing nil check on user", 40, 2},
		{"quality", "Missing nil check on user", 11, 2},
	} {
		second := Finding{ID: "b", Reviewers: []string{c.reviewer}, Severity: Major, File: "a.go", Line: c.line, Title: c.title, Status: Open}
		if united := unite([]Finding{first, second}); len(united) != c.want || united[0].Severity != Major {
			t.Errorf("%+v: got %+v", c, united)
		}
	}
}

func TestARepeatDoesNotSoftenAFinding(t *testing.T) {
	all := overlay(nil, []Finding{{ID: "a", Severity: Critical, Status: Open}, {ID: "a", Severity: Minor, Status: Open}})
	if len(all) != 1 || all[0].Severity != Critical {
		t.Errorf("got %+v", all)
	}
}
