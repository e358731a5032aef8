package review

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	cleanReport = `{"complete": true, "findings": []}`
	leakReport  = `{"complete": true, "findings": [{"severity": "critical", "file": "a.go", "line": 3, "title": "Leak"}]}`
	leak        = "critical a.go:3 Leak"
	unclear     = "unclear"
)

func reportOf(members string) string { return `{"complete": true, "findings": [{` + members + `}]}` }

func echoed(text string) string {
	return "<data-0123456789abcdef0123 name=\"diff\">\n" + text + "\n</data-0123456789abcdef0123>\n"
}

var reviewAnswers = []struct{ name, answer, want string }{
	{"clean", cleanReport, ""},
	{"fenced after prose", "I read {it} all.\n```json\n" + leakReport + "\n```\nThanks!", leak},
	{"Windows line ends", "```json\r\n" + cleanReport + "\r\n```\r\n", ""},
	{"other case and a trailing comma", `{"Complete": "Yes", "Findings": [],}`, ""},
	{"no issues, then a finding", "No issues found.\n" + leakReport, leak},
	{"a clean report cancels nothing", leakReport + "\n" + cleanReport, leak},
	{"a tally of none", "**Critical:** none\n- Major: 0\nNo critical issues. I can't see any changes that break.\n" + cleanReport, ""},
	{"an echo, then an answer", echoed(leakReport) + cleanReport, ""},
	{"other keys", reportOf(`"priority": "P0", "file_path": "a.go", "lineNumber": "L3-5", "summary": "Leak"`), leak},
	{"only a message", reportOf(`"level": "**BLOCKER**", "location": "a.go:3:7", "message": "Leak\nof a socket"`), leak},
	{"a nested place", reportOf(`"severity": "critical", "location": {"path": "a.go", "start_line": 3}, "title": "Leak"`), leak},
	{"a link's line", reportOf(`"severity": "critical", "file": "a.go#L3-L9", "line": null, "title": "Leak"`), leak},
	{"a line in words", reportOf("\"severity\": \"critical\", \"file\": \"`a.go` (line 3)\", \"title\": \"Leak\""), leak},
	{"a list of lines", reportOf(`"severity": "critical", "file": "a.go", "lines": [3, 4], "title": "Leak"`), leak},
	{"a number in a name", reportOf(`"file": "notes#1.md", "title": "Leak"`), "major notes#1.md:0 Leak"},

	{"silence", "", unclear},
	{"praise", "LGTM, no issues found.", unclear},
	{"incomplete", `{"complete": false, "findings": []}`, unclear},
	{"not said to be complete", `{"findings": []}`, unclear},
	{"no list", `{"complete": true}`, unclear},
	{"a list of words", `{"complete": true, "findings": ["It leaks"]}`, unclear},
	{"an empty finding", `{"complete": true, "findings": [null]}`, unclear},
	{"cut off", cleanReport + "\n" + leakReport[:60], unclear},
	{"broken, then clean", leakReport[:70] + "\n\n" + cleanReport, unclear},
	{"a second list", strings.TrimSuffix(leakReport, "}") + `, "findings": []}`, unclear},
	{"a list by another name", `{"complete": true, "findings": [], "issues": [{"severity": "high", "title": "Leak"}]}`, unclear},
	{"a fault in prose", "1. **CRITICAL**: a.go:3 leaks\n" + cleanReport, unclear},
	{"a fault in brackets", "- [Major] a.go:3 leaks\n" + cleanReport, unclear},
	{"complete but unread", "I couldn't read the diff.\n" + cleanReport, unclear},
	{"an error beside the list", `{"complete": true, "findings": [], "error": "Unable to access the repository"}`, unclear},
	{"an echo", echoed(cleanReport), unclear},
	{"half an echo", "<data-0123456789abcdef0123 name=\"diff\">\n " + cleanReport, unclear},
	{"a quoted diff", "The change adds:\n+" + cleanReport, unclear},
}

func TestReadFindings(t *testing.T) {
	for _, c := range reviewAnswers {
		findings, err := readFindings(c.answer)
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprintf("%s %s:%d %s", f.Severity, f.File, f.Line, f.Title))
		}
		if err != nil {
			got = append(got, unclear)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q (%v), want %q", c.name, got, err, c.want)
		}
	}
}

func TestSeverityOf(t *testing.T) {
	for want, spellings := range map[Severity][]loose{
		Critical: {"CRITICAL", "🔴 Critical", "[P0]", "blocker"},
		Major:    {"major", "High", "medium", "warning", "", "2", "not minor", "minor/major", "low to high"},
		Minor:    {"**Minor**", "nit", "low (style)", "non-blocking"},
	} {
		for _, spelling := range spellings {
			if got := severityOf(spelling); got != want {
				t.Errorf("%q is %s, want %s", spelling, got, want)
			}
		}
	}
}

func verdictsOf(statuses ...string) string {
	return `{"resolutions": [{"id": "12345678", "status": "` + strings.Join(statuses, `"}, {"id": "12345678", "status": "`) + `"}]}`
}

var askedFindings = []Finding{{ID: "12345678"}}

// A want of "" is an unclear answer.
var verifierAnswers = []struct {
	answer string
	want   Status
}{
	{"I traced it.\n```json\n" + verdictsOf("**Confirmed**") + "\n```", Open},
	{verdictsOf("false_positive"), Rejected},
	{verdictsOf("no longer there"), Rejected},
	{verdictsOf("not fixed"), Open},
	{verdictsOf("confirmed", "rejected"), Open},
	{verdictsOf("rejected") + verdictsOf("confirmed"), Open},
	{`{"resolutions": [{"finding_id": 12345678, "verdict": "REJECTED"}]}`, Rejected},
	{`{"resolutions": [{"id": "finding #12345678", "status": "rejected"}]}`, Rejected},
	{verdictsOf("rejected", "unsure"), ""},
	{verdictsOf("probably rejected"), ""},
	{verdictsOf("partly fixed"), ""},
	{`{"resolutions": []}`, ""},
	{`{"resolutions": [{"id": "ffffffff", "status": "rejected"}]}`, ""},
	{echoed(verdictsOf("rejected")), ""},
	{"All rejected.", ""},
}

func TestReadVerdicts(t *testing.T) {
	for _, c := range verifierAnswers {
		judged, err := readVerdicts(c.answer, askedFindings)
		if got := judged["12345678"].Status; got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q (%v), want %q", c.answer, got, err, c.want)
		}
	}
}

func FuzzReadFindings(f *testing.F) {
	for _, c := range reviewAnswers {
		f.Add(c.answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		findings, _ := readFindings(answer)
		for _, found := range findings {
			if found.Status != Open || found.Severity.rank() < 0 || found.Line < 0 || found.Title == "" || !utf8.ValidString(found.Title) {
				t.Errorf("malformed: %+v", found)
			}
		}
		if findings, err := readFindings(leakReport + "\n" + answer); err == nil && (len(findings) == 0 || findings[0].Severity != Critical) {
			t.Errorf("later text cancelled a critical finding: %+v", findings)
		}
	})
}

func FuzzReadVerdicts(f *testing.F) {
	for _, c := range verifierAnswers {
		f.Add(c.answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		if judged, err := readVerdicts(answer, askedFindings); err == nil && (len(judged) != 1 || judged["12345678"].Status == "") {
			t.Errorf("judged %+v", judged)
		}
		if judged, err := readVerdicts(verdictsOf("confirmed")+"\n"+answer, askedFindings); err == nil && judged["12345678"].Status != Open {
			t.Errorf("later text cancelled a confirmation: %+v", judged)
		}
	})
}
