package ui

import (
	"cmp"
	"fmt"
	"strings"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/review"
)

// inert makes text one line of Markdown that shows as it is: no HTML, link, image or mention.
func inert(text string) string {
	var escaped strings.Builder
	for _, r := range strings.NewReplacer("://", ":\u200b//", "www.", "www\u200b.", "WWW.", "WWW\u200b.").Replace(Line(text)) {
		switch {
		case strings.ContainsRune("\\`*_[]#|~!$", r):
			escaped.WriteString(`\` + string(r))
		case strings.ContainsRune("<>&", r):
			fmt.Fprintf(&escaped, "&#%d;", r)
		case r == '@':
			escaped.WriteString("@\u200b")
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// ReviewsMarkdown writes reports for a pull request.
func ReviewsMarkdown(p *Page, reviews job.Reviews) {
	for _, report := range reviews.Reports {
		p.Linef("## Review of %s: %s\n", inert(cmp.Or(report.Branch, gitx.ShortID(report.Head))), report.Result)
		if report.Empty {
			p.Linef("Nothing to review.\n")
			continue
		}
		p.Linef("%s..%s, read by %s: %s.\n", gitx.ShortID(report.Base), gitx.ShortID(report.Head), inert(strings.Join(report.Reviewers, ", ")), outcome(report))
		findingsMarkdown(p, report.Findings)
		for _, omitted := range report.Omitted {
			p.Linef("- Not read: %s (%s, %d bytes)", inert(omitted.File), omitted.Kind, int(omitted.Bytes))
		}
		Problems(p, report.Problems)
	}
	Problems(p, reviews.Problems)
}

// findingsMarkdown writes findings as a list.
func findingsMarkdown(p *Page, findings []review.Finding) {
	for _, f := range findings {
		p.Linef("- **%s, %s:** %s (%s:%d, `%s`)", f.Severity, f.Status, inert(f.Title), inert(f.File), f.Line, f.ID)
		detail := cmp.Or(f.Reason, f.Detail)
		if f.Status == review.Open {
			detail = cmp.Or(f.Detail, f.Reason)
		}
		if detail != "" {
			p.Linef("  <br>%s", inert(detail))
		}
	}
}
