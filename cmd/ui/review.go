package ui

import (
	"cmp"
	"fmt"
	"strings"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Reviews writes the reports of `git dex review`.
func Reviews(p *Page, reviews job.Reviews) {
	for _, report := range reviews.Reports {
		Report(p, report)
	}
	Problems(p, reviews.Problems)
	Verdict(p, reviews.Run)
	p.Next(reviews.Next)
}

// Report writes a review's open findings and its tally.
func Report(p *Page, report review.Report) {
	name := cmp.Or(report.Branch, gitx.ShortID(report.Head))
	if report.Empty {
		p.Linef("%s has no changes since %s: nothing to review.", name, gitx.ShortID(report.Base))
		p.Linef("%s", p.Paint(Dim, "Only commits are reviewed; --base-ref names another base."))
		Problems(p, report.Problems)
		return
	}
	for _, f := range report.Findings {
		if f.Status == review.Open {
			finding(p, f)
		}
	}
	for i, omitted := range report.Omitted {
		if i == 20 {
			p.Linef("%s", p.Paint(Dim, fmt.Sprintf("… and %d more, which --json lists", len(report.Omitted)-i)))
			break
		}
		p.Linef("%s", p.Paint(Dim, fmt.Sprintf("Named to the reviewers, not read: %s (%s, %d bytes)", omitted.File, omitted.Kind, omitted.Bytes)))
	}
	p.Linef("Review of %s since %s: %s", name, gitx.ShortID(report.Base), outcome(report))
	Problems(p, report.Problems)
}

func outcome(report review.Report) string {
	text := tally(report.Findings)
	if report.Result == event.Incomplete || report.Result == event.Interrupted {
		if len(report.Findings) == 0 {
			return "not finished"
		}
		return "not finished; " + text + " so far"
	}
	if blocking := len(report.Blocking()); blocking > 0 {
		text += fmt.Sprintf("; %d blocking", blocking)
	}
	return text
}

// tally counts findings by status, as in "3 findings (1 open, 2 fixed)".
func tally(findings []review.Finding) string {
	if len(findings) == 0 {
		return "no findings"
	}
	counts := map[review.Status]int{}
	for _, f := range findings {
		counts[f.Status]++
	}
	var parts []string
	for _, status := range []review.Status{review.Open, review.Fixed, review.Rejected, review.Dismissed} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return Count(len(findings), "finding") + " (" + strings.Join(parts, ", ") + ")"
}

// finding starts with file:line:, which editors can jump to.
func finding(p *Page, f review.Finding) {
	style := map[review.Severity]Style{review.Critical: Bold + ";" + Red, review.Major: Red, review.Minor: Yellow}[f.Severity]
	p.Linef("%s %s %s %s", p.Paint(Bold, placeOf(f)+":"), p.Paint(style, string(f.Severity)+":"),
		f.Title, p.Paint(Dim, "["+f.ID+" "+strings.Join(f.Reviewers, ", ")+"]"))
	if f.Detail != f.Title {
		p.Block("    ", Plain, f.Detail)
	}
	if f.Misplaced != "" {
		p.Block("    ", Dim, "The place may be wrong: "+f.Misplaced+".")
	}
	if f.Status != review.Open {
		p.Block("    ", Dim, strings.TrimSuffix(string(f.Status)+": "+f.Reason, ": "))
	} else if f.Confirmed {
		p.Block("    ", Dim, strings.TrimSuffix("confirmed: "+f.Reason, ": "))
	}
}

// Findings writes stored findings, each with its code. Total also counts those that are not listed.
func Findings(p *Page, stored review.Stored, total int, withFlags func(command string) string, excerpt func(review.Finding) string) {
	if stored.Head == "" {
		p.Linef("This branch has not been reviewed.")
		p.Next(withFlags("git dex review"))
		return
	}
	for _, f := range stored.Findings {
		finding(p, f)
		p.Block("  ", Plain, excerpt(f))
		p.Linef("")
	}
	if closed := total - len(stored.Findings); closed > 0 {
		p.Linef("Review: %s; --all also lists %d closed", standing(stored), closed)
	} else {
		p.Linef("Review: %s", standing(stored))
	}
	for _, f := range stored.Findings {
		if f.Status == review.Open {
			p.Next(withFlags("git dex review --fix "+gitx.Quote(cmp.Or(stored.Branch, "BRANCH"))), "git dex findings dismiss ID -m REASON")
			break
		}
	}
}
