package ui

import "strings"

// Level is how one of doctor's examinations came out.
type Level string

// The levels.
const (
	Fine     Level = "ok"
	Doubtful Level = "warning"
	Broken   Level = "error"
)

// Diagnosis is the result of one examination.
type Diagnosis struct {
	Name   string `json:"name"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
}

// Diagnoses writes doctor's results.
func Diagnoses(p *Page, diagnoses []Diagnosis) {
	marks := map[Level]Styled{Fine: p.Paint(Green, "✓"), Doubtful: p.Paint(Yellow, "!"), Broken: p.Paint(Red, "✗")}
	var rows [][]Styled
	for _, diagnosis := range diagnoses {
		mark, name := marks[diagnosis.Level], p.Paint(Bold, diagnosis.Name)
		for line := range strings.SplitSeq(diagnosis.Detail, "\n") {
			rows = append(rows, []Styled{mark, name, p.Paint(Plain, line)})
			mark, name = p.Paint(Plain, ""), p.Paint(Plain, "")
		}
	}
	p.Table("", rows)
}
