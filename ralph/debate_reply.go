package ralph

import (
	"errors"
	"slices"
	"strings"

	"git-dex/gitx/lazy"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
)

// maxCritique bounds what one turn adds to the screen, the ledger and every later prompt.
const maxCritique = 8 << 10

// reply is a debater's answer: agreement, or a critique and a better plan.
type reply struct {
	proposal
	agreed   bool
	critique string
}

var (
	// agreedLine captures what follows the word on its line.
	agreedLine  = lazy.Regexp(`(?i)^[^\pL~]*(?:(?:verdict|answer|status|result)[*_]*:[^\pL~]*)?agreed[*_` + "`" + `"” ]*(?:$|[.!:,;–—✅-](.*))`)
	noObjection = lazy.Regexp(`(?i)\b(?:no|nothing)(?: (?:further|more|real|material|remaining))?` +
		`(?: (?:changes?|objections?|issues?|problems?|concerns?|to (?:add|change|fix))(?:(?: is| are)? (?:needed|required))?|(?: is)? missing)\b`)
	reservation = lazy.Regexp(`(?im)\?|n['’]t\b|^\s*(?:[-*+]|\d+[.)]) |\b(?:but|however|(?:al)?though|yet|except|apart|aside|unless|provid(?:ed|ing)|` +
		`if|once|after|until|assuming|pending|subject|long as|conditions?|only|mostly|partly|principle|no|not|never|cannot|disagree|should|must|could|needs?|` +
		`please|suggest\w*|recommend\w*|consider|missing|lacks?|wrong|caveats?|reservations?|concerns?|nits?|minor|changes?|tweaks?|` +
		`add|split|merge|move|remove|drop|fix|rename|instead)\b`)
	// critiqueHeading matches a heading that a model puts over its critique, or between that and the plan.
	critiqueHeading = lazy.Regexp(`(?i)^(#+) [^\pL]*(?:my )?(?:critique|review|objections?|problems|issues|concerns|feedback|agreed)(?: (?:of|with|to|on) the (?:\w+ )?plan)?[^\pL]*$`)
)

// readReply reads a debater's answer about the current plan. The plan in a reply is text, not yet checked.
func readReply(answer, current string) (reply, error) {
	answer = strings.TrimPrefix(strings.ReplaceAll(answer, "\r\n", "\n"), "\ufeff")
	text := withoutCritique(plan.Extract(answer))
	if err := isWholePlan(text, current); err != nil {
		if agrees(answer) {
			return reply{agreed: true}, nil
		}
		return reply{}, errors.New("it is neither the one word AGREED, with no reservation, nor a critique and a whole plan that can be read: " + err.Error())
	}
	first, _, _ := strings.Cut(text, "\n")
	before, _, _ := strings.Cut(answer, first)
	// Whoever changes the plan has not agreed to it, whatever they say.
	if slices.Equal(strings.Fields(text), strings.Fields(current)) && agrees(before) {
		return reply{agreed: true}, nil
	}
	before = strings.TrimSpace(before)
	if last := strings.LastIndexByte(before, '\n') + 1; isFence(before[last:]) && strings.Count(before, "```")%2 == 1 {
		before = strings.TrimSpace(before[:last])
	}
	return reply{proposal: proposal{text: text}, critique: prompt.Clip(before, maxCritique)}, nil
}

// isWholePlan keeps a critique with boxes, or one rewritten task, from replacing the plan.
func isWholePlan(text, current string) error {
	if _, err := plan.Parse([]byte(text)); err != nil {
		return err
	}
	if strings.HasPrefix(current, "# ") && !strings.HasPrefix(text, "# ") {
		return errors.New("the plan has no `# Title`, so it seems to be only a part")
	}
	return nil
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

// agrees reports whether the text starts or ends with AGREED, and holds nothing that could take it back.
// A harmless remark that is taken for a reservation costs one call; the reverse would lose an objection.
func agrees(text string) bool {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" || isFence(line) })
	if len(lines) == 0 {
		return false
	}
	for _, at := range []int{0, len(lines) - 1} {
		if match := agreedLine().FindStringSubmatch(strings.TrimSpace(lines[at])); match != nil && !strings.Contains(match[0], "?") {
			lines[at] = "." + match[1]
			return !reservation().MatchString(noObjection().ReplaceAllString(strings.Join(lines, "\n"), ""))
		}
	}
	return false
}

// withoutCritique drops a critique whose heading made it look like the start of the plan.
func withoutCritique(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	heading := critiqueHeading().FindStringSubmatch(first)
	if heading == nil {
		return text
	}
	offset, fenced := len(first)+1, false
	for line := range strings.Lines(rest) {
		fenced = fenced != isFence(line)
		if marks, _, _ := strings.Cut(line, " "); !fenced && marks != "" && strings.HasPrefix(heading[1], marks) {
			return text[offset:]
		}
		offset += len(line)
	}
	return plan.Extract(rest)
}
