package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx/lazy"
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

// fields is a JSON object whose keys may be spelt in any way: file_path, filePath and "File Path" are all filepath.
type fields map[string]loose

func (f *fields) UnmarshalJSON(raw []byte) error {
	var written map[string]loose
	err := json.Unmarshal(raw, &written)
	*f = fields{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		name := strings.Join(words(key), "")
		(*f)[name] = cmp.Or((*f)[name], written[key])
	}
	return err
}

// first returns the value of the first of the keys that has one.
func (f fields) first(keys ...string) (value loose) {
	for _, key := range keys {
		value = cmp.Or(value, f[key])
	}
	return value
}

// readFindings reads a reviewer's answer. Every report in it counts, so that a clean one cannot cancel another.
func readFindings(answer string) ([]Finding, error) {
	answer = withoutEcho(answer)
	objects := agent.JSONObjects(answer, "findings")
	if len(objects) == 0 {
		return nil, errors.New("it holds no JSON object with the keys complete and findings")
	}
	findings := []Finding{}
	for i, object := range objects {
		var report struct {
			Complete loose
			Findings []fields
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
	if err := contradiction(answer, findings); err != nil {
		return nil, err
	}
	return findings, nil
}

func (f fields) finding() Finding {
	detail := string(f.first("detail", "details", "description", "message", "body", "explanation", "comment"))
	title, _, _ := strings.Cut(cmp.Or(string(f.first("title", "summary", "issue", "problem")), detail), "\n")
	if advice := f.first("fix", "suggestion", "suggestedfix", "recommendation"); advice != "" {
		detail = strings.TrimSpace(detail + "\n" + string(advice))
	}
	file, line := f.place()
	return Finding{
		Severity: severityOf(f.first("severity", "priority", "level")), File: file, Line: line,
		Title: strings.ToValidUTF8(strings.TrimSpace(title[:min(len(title), 300)]), ""), Detail: prompt.Clip(detail, 4000), Status: Open,
	}
}

func (f fields) place() (file string, line int) {
	location := f["location"]
	if nested := (fields{}); json.Unmarshal([]byte(location), &nested) == nil {
		maps.Copy(f, nested)
		location = ""
	}
	file, lineOnFile := splitPlace(f.first("file", "path", "filename", "filepath"))
	located, lineOnLocation := splitPlace(location)
	return cmp.Or(file, located), cmp.Or(f.first("line", "lines", "linenumber", "startline", "linestart", "linerange").number(), lineOnFile, lineOnLocation)
}

var trailingLine = lazy.Regexp(`(?i)(?:[:#]L?|,? \(?lines? )(\d+)(?:[-–:,] ?L?\d+)*[):]?$`)

// splitPlace takes off a line that hangs on the path, as in pool.go:12, pool.go#L12 or pool.go (line 12).
func splitPlace(written loose) (file string, line int) {
	const decoration = "`'\"*"
	file = strings.Trim(string(written), decoration)
	if at := trailingLine().FindStringSubmatchIndex(file); at != nil {
		return strings.Trim(file[:at[0]], decoration), loose(file[at[2]:at[3]]).number()
	}
	return file, 0
}

// severityOf takes a word that it does not know as major, and also a wavering "minor or worse": doubt never resolves to clean.
func severityOf(value loose) Severity {
	word, rest, _ := strings.Cut(strings.Replace(value.plain(), "non blocking", "minor", 1), " ")
	switch word {
	case "critical", "crit", "blocker", "blocking", "fatal", "severe", "p0":
		return Critical
	case "minor", "low", "nit", "nitpick", "info", "informational", "note", "trivial", "suggestion", "style", "cosmetic", "p3", "p4":
		if !slices.ContainsFunc([]string{"critical", "major", "high", "medium", "worse"}, func(graver string) bool { return strings.Contains(rest, graver) }) {
			return Minor
		}
	}
	return Major
}

// resolution is a judgement on one finding. With the status Open it confirms the finding.
type resolution struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Fixer is the agent whose commit fixed the finding.
	Fixer string `json:"fixer,omitempty"`
}

// readResolutions reads a verifier's or a fixer's judgements of the findings that it was given.
func readResolutions(answer string, asked []Finding) (map[string]resolution, error) {
	objects := agent.JSONObjects(withoutEcho(answer), "resolutions")
	if len(objects) == 0 {
		return nil, errors.New("it holds no JSON object with the key resolutions")
	}
	judged, unsure := map[string]resolution{}, map[string]bool{}
	for _, object := range objects {
		var report struct {
			Resolutions []fields
		}
		if err := json.Unmarshal(object, &report); err != nil {
			return nil, errors.New("its resolutions are not a list of objects")
		}
		for _, item := range report.Resolutions {
			named := words(string(item.first("id", "findingid", "finding")))
			for _, finding := range where(asked, func(f Finding) bool { return slices.Contains(named, f.ID) }) {
				status, known := statusOf(item.first("status", "verdict", "resolution"))
				unsure[finding.ID] = unsure[finding.ID] || !known
				// Of two judgements that disagree, the one that keeps the finding open stands.
				if known && judged[finding.ID].Status != Open {
					judged[finding.ID] = resolution{ID: finding.ID, Status: status, Reason: prompt.Clip(string(item.first("reason", "evidence", "explanation", "detail")), 2000)}
				}
			}
		}
	}
	maps.DeleteFunc(judged, func(id string, r resolution) bool { return unsure[id] && r.Status != Open })
	return judged, nil
}

func statusOf(value loose) (status Status, known bool) {
	switch value.plain() {
	case "confirmed", "confirm", "valid", "real", "upheld", "open", "still present", "not fixed", "unfixed", "unresolved":
		return Open, true
	case "rejected", "reject", "refuted", "invalid", "false positive", "not real", "not an issue", "not a bug", "no longer there", "no longer present":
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
