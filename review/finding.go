package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

func (s Severity) rank() int { return slices.Index([]Severity{Minor, Major, Critical}, s) }

// Status is where a finding stands.
type Status string

// The statuses.
const (
	Open      Status = "open"
	Fixed     Status = "fixed"
	Rejected  Status = "rejected"
	Dismissed Status = "dismissed"
)

// Finding is one fault that reviewers report.
type Finding struct {
	// ID comes from the file, the title and the line's text, so it survives a rebase.
	ID        string   `json:"id"`
	Reviewers []string `json:"reviewers"`
	Severity  Severity `json:"severity"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Title     string   `json:"title"`
	Detail    string   `json:"detail"`
	Status    Status   `json:"status"`
	// Confirmed says that a verifier tried to refute the finding on this content, and could not.
	Confirmed bool `json:"confirmed,omitempty"`
	// Reason is why it was confirmed or closed.
	Reason string `json:"reason,omitempty"`
	// Misplaced says what is wrong with the file or line that the reviewer gave.
	Misplaced string `json:"misplaced,omitempty"`
	// Anchor is a digest of the line's text, by which the line is found again.
	Anchor string `json:"anchor,omitempty"`
	// Duplicates are the ids under which other reviewers reported it.
	Duplicates []string `json:"duplicates,omitempty"`
}

// Blocks reports whether the finding is open and at or above the bar.
func (f Finding) Blocks(bar Severity) bool {
	return f.Status == Open && f.Severity.rank() >= bar.rank()
}

func (f Finding) ids() []string { return append([]string{f.ID}, f.Duplicates...) }

func where(findings []Finding, keep func(Finding) bool) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !keep(f) })
}

func words(title string) []string {
	return strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var fillerWords = []string{"a", "an", "the", "is", "are", "in", "on", "of", "to", "for", "when", "if", "and", "or", "be", "can", "may", "with"}

// nearby is how many lines apart two reports of one fault can be.
const nearby = 3

// sameFault errs towards no: a duplicate costs a glance, and a wrong merger hides a fault.
func sameFault(a, b Finding) bool {
	if slices.Contains(a.ids(), b.ID) {
		return true
	}
	// A reviewer that reports two things means two things.
	if max(a.Line-b.Line, b.Line-a.Line) > nearby || slices.Contains(a.Reviewers, b.Reviewers[0]) {
		return false
	}
	meaning := func(title string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words(title)))), func(word string) bool { return slices.Contains(fillerWords, word) })
	}
	ours, theirs, shared := meaning(a.Title), meaning(b.Title), 0
	for _, word := range ours {
		if slices.Contains(theirs, word) {
			shared++
		}
	}
	// One title says all that the other does, or they differ by little and name the same line:
	// on two lines, that little is often the name of what is at fault.
	return shared > 0 && (shared == min(len(ours), len(theirs)) || a.Line == b.Line && shared*4 >= max(len(ours), len(theirs))*3)
}

// unite joins the findings of several reviewers, each fault once, the worst first.
func unite(findings []Finding) []Finding {
	united, byFile := []Finding{}, map[string][]int{}
	for _, finding := range findings {
		at := slices.IndexFunc(byFile[finding.File], func(i int) bool { return sameFault(united[i], finding) })
		if at < 0 {
			byFile[finding.File] = append(byFile[finding.File], len(united))
			finding.Reviewers = slices.Clone(finding.Reviewers)
			united = append(united, finding)
		} else {
			united[byFile[finding.File][at]].absorb(finding)
		}
	}
	slices.SortStableFunc(united, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.rank(), a.Severity.rank()), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return united
}

func (f *Finding) absorb(other Finding) {
	if !slices.Contains(f.ids(), other.ID) {
		f.Duplicates = append(f.Duplicates, other.ID)
	}
	if !slices.Contains(f.Reviewers, other.Reviewers[0]) {
		f.Reviewers = append(f.Reviewers, other.Reviewers[0])
	}
	if other.Severity.rank() > f.Severity.rank() {
		f.Severity, f.Title, f.Detail = other.Severity, other.Title, other.Detail
	}
	if other.Status == Open && (f.Status != Open || other.Confirmed) {
		f.Status, f.Confirmed, f.Reason = Open, other.Confirmed, other.Reason
	}
}
