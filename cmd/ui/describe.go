package ui

import (
	"fmt"
	"strings"

	"git-dex/cmd/job"
	"git-dex/gitx/lazy"
	"git-dex/ralph/event"
	"git-dex/review"
)

// maxListed bounds each list, since forges limit the size of a description.
const maxListed = 50

// Described is the summary of a finalize, with the description if it succeeded.
type Described struct {
	job.Summary
	Description string `json:"description,omitempty"`
}

// Description writes the description as the only result.
func Description(p *Page, d Described) {
	Summary(p.notes, d.Summary)
	p.Block("", Plain, d.Description)
}

// PullRequest writes a description as Markdown.
func PullRequest(d job.Description) string {
	var blocks []string
	add := func(block ...string) { blocks = append(blocks, block...) }
	for _, plan := range d.Plans {
		add("## " + prose(plan.Title))
		if summary := firstParagraph(plan.Context); summary != "" {
			add(prose(summary))
		}
		add(bullets(plan.Groups, func(g event.Group) string {
			if g.State == event.Done {
				return "[x] " + prose(g.Title)
			}
			return "[ ] " + prose(g.Title) + " (not on this branch)"
		}))
	}
	if len(d.Subjects) == 0 {
		return "This branch has no commits of its own.\n"
	}
	add("## Commits", bullets(d.Subjects, prose), "## Checks")
	var checks []string
	for _, check := range d.Checks {
		checks = append(checks, codeSpan(check.Command)+" "+verdictOf(check))
	}
	for _, command := range d.Unchecked {
		checks = append(checks, codeSpan(command)+" has no pass on record")
	}
	if len(checks) == 0 {
		add("No checks are set, so nothing was tested.")
	} else {
		add("On the last commit:", bullets(checks, func(line string) string { return line }))
	}
	add("## Review")
	switch {
	case len(d.Reviewers) > 0:
		add(fmt.Sprintf("Automated review (%s): %s.", prose(strings.Join(d.Reviewers, ", ")), tally(d.Findings)))
	case len(d.Findings) > 0:
		add("No complete review of this content is on record. Earlier or partial reviews left these open:")
	default:
		add("No complete review of this content is on record.")
	}
	if len(d.Findings) > 0 {
		add(bullets(d.Findings, describeFinding))
	}
	if len(d.Agents) > 0 {
		add("Written with " + prose(strings.Join(d.Agents, ", ")) + ".")
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func describeFinding(f review.Finding) string {
	text := fmt.Sprintf("**%s**, %s: %s (%s)", f.Status, f.Severity, prose(f.Title), codeSpan(placeOf(f)))
	if f.Reason != "" && (f.Status == review.Dismissed || f.Status == review.Rejected) {
		text += ". Reason: " + prose(f.Reason)
	}
	return text
}

func bullets[T any](items []T, write func(T) string) string {
	var lines []string
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, "- "+write(item))
	}
	if more := len(items) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("- … and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// firstParagraph returns the prose between a document's title and its next heading or blank line.
func firstParagraph(text string) (paragraph string) {
	for line := range strings.Lines(text) {
		blank := strings.TrimSpace(line) == ""
		if paragraph == "" && (blank || strings.HasPrefix(line, "# ")) {
			continue
		}
		if blank || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "<!--") || strings.HasPrefix(line, "---") {
			break
		}
		paragraph += line
	}
	return paragraph
}

// markup matches a code span, a word that a forge would turn into a mention, a reference or a link, and Markdown's punctuation.
var markup = lazy.Regexp("`[^`]+`|[^\\s`]*(?:@\\w|#\\d|GH-\\d|://|www\\.)[^\\s`]*|[\\\\`*_\\[\\]<>&~|#$]|^[-+]|^\\d+[.)]")

// prose makes text one line of Markdown that shows as written, and notifies, closes and loads nothing.
func prose(text string) string {
	line := []rune(Line(text))
	if len(line) > 600 {
		line = append(line[:600], '…')
	}
	escaped := markup().ReplaceAllStringFunc(string(line), func(match string) string {
		last := len(match) - 1
		switch {
		case match == "`":
			return "&#96;"
		case last == 0 || strings.Trim(match, "0123456789.)") == "":
			return match[:last] + `\` + match[last:]
		}
		return "`" + strings.Trim(match, "`") + "`"
	})
	// Two code spans that touch would pair their backticks anew, and let their text out.
	return strings.ReplaceAll(escaped, "``", "` `")
}

func codeSpan(text string) string {
	text = Line(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
