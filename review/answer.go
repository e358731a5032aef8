package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"git-dex/ralph/agent"
	"git-dex/ralph/prompt"
)

// loose is a JSON value that models write as a string, a number or a list alike.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	*l = loose(strings.TrimSpace(text))
	return nil
}

// plain drops the decoration around a word.
func (l loose) plain() string { return strings.Join(words(string(l)), " ") }

// number is the first number in the value, such as 12 in "L12-14", or 0.
func (l loose) number() int {
	digits := strings.FieldsFunc(string(l), func(r rune) bool { return r < '0' || r > '9' })
	if len(digits) == 0 {
		return 0
	}
	n, _ := strconv.ParseInt(digits[0], 10, 32)
	return int(n)
}

type reportedFinding struct {
	Severity, Priority, Level    loose
	File, Path, Filename         loose
	Location, Line, Lines        loose
	Title, Summary, Issue        loose
	Detail, Details, Description loose
	Message                      loose
}

// readFindings reads a reviewer's answer. Every report in it counts, so that a clean one cannot cancel another.
func readFindings(answer string) ([]Finding, error) {
	objects := agent.JSONObjects(answer, "findings")
	if len(objects) == 0 {
		return nil, errors.New("it holds no JSON object with the keys complete and findings")
	}
	findings := []Finding{}
	for i, object := range objects {
		var report struct {
			Complete loose
			Findings []reportedFinding
		}
		if err := json.Unmarshal(object, &report); err != nil {
			return nil, errors.New("its findings are not a list of objects")
		}
		complete := report.Complete.plain()
		if complete != "true" && complete != "yes" && (complete != "" || i == len(objects)-1) {
			return nil, errors.New("it does not say that the review is complete: read the whole diff, and then set complete to true")
		}
		for _, reported := range report.Findings {
			finding := reported.finding()
			if finding.Title == "" {
				return nil, errors.New("a finding has neither a title nor a detail")
			}
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

func (r reportedFinding) finding() Finding {
	detail := prompt.Clip(string(cmp.Or(r.Detail, r.Details, r.Description, r.Message)), 4000)
	title, _, _ := strings.Cut(cmp.Or(string(cmp.Or(r.Title, r.Summary, r.Issue)), detail), "\n")
	file, line := strings.Trim(string(cmp.Or(r.File, r.Path, r.Filename, r.Location)), "`'\"*"), cmp.Or(r.Line, r.Lines).number()
	// The line may hang on the path, as in pool.go:12 or pool.go#L12.
	for i := 1; i < len(file)-1; i++ {
		if rest := strings.TrimPrefix(file[i+1:], "L"); (file[i] == ':' || file[i] == '#') && rest != "" && unicode.IsDigit(rune(rest[0])) {
			file, line = file[:i], cmp.Or(line, loose(rest).number())
		}
	}
	return Finding{
		Severity: severityOf(cmp.Or(r.Severity, r.Priority, r.Level)), File: file, Line: line,
		Title: strings.ToValidUTF8(title[:min(len(title), 300)], ""), Detail: detail, Status: Open,
	}
}

// severityOf takes a word that it does not know as major: doubt never resolves to clean.
func severityOf(value loose) Severity {
	switch word, _, _ := strings.Cut(value.plain(), " "); word {
	case "critical", "crit", "blocker", "blocking", "fatal", "severe", "p0":
		return Critical
	case "minor", "low", "nit", "nitpick", "info", "informational", "note", "trivial", "suggestion", "style", "cosmetic", "p3", "p4":
		return Minor
	}
	return Major
}

// resolution is a judgement on one finding. With the status Open it confirms the finding.
type resolution struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// readResolutions reads a verifier's or a fixer's judgements of the findings that it was given.
func readResolutions(answer string, asked []Finding) (map[string]resolution, error) {
	objects := agent.JSONObjects(answer, "resolutions")
	if len(objects) == 0 {
		return nil, errors.New("it holds no JSON object with the key resolutions")
	}
	judged := map[string]resolution{}
	for _, object := range objects {
		var report struct {
			Resolutions []struct{ ID, Status, Verdict, Reason loose }
		}
		if err := json.Unmarshal(object, &report); err != nil {
			return nil, errors.New("its resolutions are not a list of objects")
		}
		for _, item := range report.Resolutions {
			id := item.ID.plain()
			status, known := statusOf(cmp.Or(item.Status, item.Verdict))
			// Of two judgements that disagree, the one that keeps the finding open stands.
			if known && judged[id].Status != Open && slices.ContainsFunc(asked, func(f Finding) bool { return f.ID == id }) {
				judged[id] = resolution{id, status, prompt.Clip(string(item.Reason), 2000)}
			}
		}
	}
	return judged, nil
}

func statusOf(value loose) (status Status, known bool) {
	switch value.plain() {
	case "confirmed", "confirm", "valid", "real", "upheld", "open", "still present", "not fixed", "unfixed", "unresolved":
		return Open, true
	case "rejected", "reject", "refuted", "invalid", "false positive", "not real", "not an issue", "not a bug":
		return Rejected, true
	case "fixed", "resolved", "addressed", "already fixed":
		return Fixed, true
	}
	return "", false
}

// readVerdicts is readResolutions for a verifier, which must judge every finding.
func readVerdicts(answer string, asked []Finding) (map[string]resolution, error) {
	judged, err := readResolutions(answer, asked)
	for _, finding := range asked {
		if _, found := judged[finding.ID]; err == nil && !found {
			err = fmt.Errorf("it neither confirms nor rejects the finding %s", finding.ID)
		}
	}
	return judged, err
}
