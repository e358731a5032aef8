package plan

import (
	"slices"
	"strings"

	"git-dex/gitx/config"
	"git-dex/gitx/lazy"
)

var (
	questionsHeading = lazy.Regexp(`(?i)^[^\pL]*(?:(?:open|clarifying) )?questions[^\pL]*$`)
	noQuestion       = lazy.Regexp(`(?i)^(?:none|n/a|no(?: \w+)? questions)\b[^?]*$`)
)

// Extract returns the plan inside a model's answer, without the chat before it
// and without a fence around it or the chat after that fence.
func Extract(answer string) string {
	answer = strings.TrimPrefix(config.UnixLines(answer), "\ufeff")
	outside, blocks := splitFenced(answer)
	chat := newOutline(outside)
	best := chat.likeness()
	// Under a plan's own title, a fenced plan is an example.
	if best == notAPlan || chat.lines[0].level != 1 {
		likeness := best
		for _, block := range blocks {
			if score := newOutline(block).likeness(); score > likeness && score >= best {
				answer, best = block, score
			}
		}
		if best > likeness {
			return finished(answer)
		}
	}
	o := newOutline(answer)
	return finished(answer[o.planStart():])
}

func finished(text string) string {
	if text = strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n"); text == "" {
		return ""
	}
	return text + "\n"
}

// planStart returns the offset of the plan's title, else of its first heading.
func (o *outline) planStart() int {
	found := o.layout()
	if len(found.parts) == 0 {
		return 0
	}
	end := found.parts[0].start
	if len(found.checks) > 0 {
		end = min(end, found.checks[0].start)
	}
	if title := slices.IndexFunc(o.lines[:end+1], func(l line) bool { return l.level == 1 }); title >= 0 {
		return o.offset(title)
	}
	return o.offset(o.find(headingLine, span{0, end}))
}

// likeness says how much a text looks like a plan.
type likeness int

const (
	notAPlan likeness = iota
	onlyQuestions
	onlyBoxes
	onlyTasks
	tasksWithBoxes
)

func (o *outline) likeness() likeness {
	if isJSON(o.source) && strings.Contains(o.source, `"userStories"`) {
		return tasksWithBoxes
	}
	found := o.layout()
	questions, asks := o.questionSection()
	switch {
	case found.tasks && slices.ContainsFunc(found.parts, func(p part) bool { return o.hasBox(p.span) }):
		return tasksWithBoxes
	case found.tasks:
		return onlyTasks
	case slices.ContainsFunc(found.parts, func(p part) bool { return p.start < questions.start || p.start >= questions.end }):
		return onlyBoxes
	case asks:
		return onlyQuestions
	}
	return notAPlan
}

// splitFenced separates the fenced blocks that may hold a plan from the other text.
func splitFenced(answer string) (outside string, blocks []string) {
	lines := strings.SplitAfter(answer, "\n")
	var rest strings.Builder
	for at := 0; at < len(lines); at++ {
		marker, language := cutFence(lines[at])
		if marker == "" {
			rest.WriteString(lines[at])
			continue
		}
		wraps := slices.Contains([]string{"markdown", "md", "", "text", "json"}, language)
		end := closingFence(lines, at, marker)
		if wraps {
			margin, _, _ := strings.Cut(lines[at], marker)
			var block strings.Builder
			for _, inner := range lines[at+1 : end] {
				block.WriteString(strings.TrimPrefix(inner, margin))
			}
			blocks = append(blocks, block.String())
		}
		at = end
	}
	return rest.String(), blocks
}

// closingFence finds the end of the block that opens at a line, past the inner
// blocks that models write with the same fence.
func closingFence(lines []string, open int, marker string) int {
	next := func(after int) (int, string) {
		for at := after + 1; at < len(lines); at++ {
			if found, language := cutFence(lines[at]); strings.HasPrefix(found, marker) {
				return at, language
			}
		}
		return len(lines), ""
	}
	_, outer := cutFence(lines[open])
	markdown := outer == "markdown" || outer == "md" || (outer == "" && open+1 < len(lines) && strings.HasPrefix(lines[open+1], "# "))
	at, language := next(open)
	for at < len(lines) {
		innerEnd, innerLanguage := next(at)
		after, afterLanguage := next(innerEnd)
		// A bare fence opens an inner block if code follows at once and a fence is left to close the outer one.
		opens := markdown && after < len(lines) && innerLanguage == "" && strings.TrimSpace(lines[at+1]) != ""
		if language == "" && !opens {
			break
		}
		at, language = after, afterLanguage
	}
	return at
}

// Questions returns what a model asks in a "Questions" section, if its answer
// holds no group. Lines and bullets under a question stay with it.
func Questions(answer string) []string {
	o := newOutline(Extract(answer))
	if o.likeness() != onlyQuestions {
		return nil
	}
	section, _ := o.questionSection()
	section.start++
	var questions []string
	for _, s := range o.entries(section) {
		_, more, _ := strings.Cut(o.written(s), "\n")
		question := strings.TrimSpace(o.lines[s.start].text + "\n" + more)
		if plain := strings.Trim(question, "*_() "); question != "" && !meansNone(plain) && !noQuestion().MatchString(plain) {
			questions = append(questions, question)
		}
	}
	return questions
}

func (o *outline) questionSection() (span, bool) {
	sections := o.sections()
	at := slices.IndexFunc(sections, func(s section) bool { return questionsHeading().MatchString(s.heading) })
	if at < 0 {
		return span{}, false
	}
	whole, _ := extend(sections[at:], func(section) bool { return true })
	return whole.span, true
}

// entries cuts s into its subsections, else its outermost list items, else its paragraphs.
func (o *outline) entries(s span) []span {
	headed := o.find(headingLine, s) < s.end
	firstItem := min(o.find(itemLine, s), o.find(boxLine, s))
	var found []span
	open, listed := false, false
	for at := s.start; at < s.end; at++ {
		l := o.lines[at]
		paragraph := l.kind == proseLine && l.indent == 0 && (at == s.start || !o.adjoins(at))
		asks := l.kind == proseLine && l.indent == 0 && strings.Contains(l.text, "?")
		var starts bool
		switch {
		case headed:
			starts = l.kind == headingLine
		case l.kind == itemLine || l.kind == boxLine:
			// Bullets under a question in prose are its options.
			starts = l.indent <= o.lines[firstItem].indent+1 && (listed || !open || strings.Contains(l.text, "?"))
			listed = listed || starts
		case firstItem < s.end:
			// Around a list, a paragraph that asks nothing is chat.
			starts = paragraph && asks
			open, listed = open && !paragraph, listed && !paragraph
		default:
			starts = paragraph || (asks && strings.HasSuffix(o.lines[at-1].text, "?"))
		}
		if starts {
			found, open = append(found, span{at, at + 1}), true
		} else if open {
			found[len(found)-1].end = at + 1
		}
	}
	return found
}
