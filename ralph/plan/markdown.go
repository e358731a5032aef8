package plan

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx/lazy"
)

type field uint8

const (
	noField field = iota
	dependsField
	dependsOnField
	dependenciesField
	agentField
	checkField
)

var (
	fieldName = lazy.Regexp("(?i)^[*_`]*(?:(depends)|(depends[ _-]?(?:up)?on)|(dependenc(?:y|ies))|(agent)|(checks?))[*_`]*[ \t]*[:：]")
	agentName = lazy.Regexp(`^([\w@][^\s,]*?)\.?(?: \(.*\))?$`)
)

// cutField takes apart a line such as "**Depends on:** 1, 2".
func cutField(text string) (field, string) {
	match := fieldName().FindStringSubmatch(text)
	if match == nil {
		return noField, ""
	}
	name := field(slices.IndexFunc(match[1:], func(s string) bool { return s != "" }) + 1) //nolint:gosec // 1 to 5
	value := strings.TrimSpace(text[len(match[0]):])
	// Emphasis that opens before the name closes after it, after the colon or at the end.
	opening := text[:len(text)-len(strings.TrimLeft(text, "*_`"))]
	if opening != "" && strings.Count(match[0], opening) == 1 {
		rest, closed := strings.CutPrefix(value, opening)
		if value = rest; !closed {
			value = strings.TrimSuffix(rest, opening)
		}
	}
	return name, strings.TrimSpace(value)
}

func (l line) field() (field, string) {
	if l.kind != proseLine && l.kind != itemLine {
		return noField, ""
	}
	return cutField(l.text)
}

// isOwnField reports whether l is a field in git-dex's own spelling.
func (l line) isOwnField() bool {
	name, _ := l.field()
	return name == dependsField || name == agentField || name == checkField
}

func readMarkdown(source string) (*Plan, []draft, error) {
	o := newOutline(source)
	if o.unclosed != nil {
		return nil, nil, o.unclosed
	}
	found := o.layout()
	if len(found.parts) == 0 {
		return nil, nil, errors.New(`the plan has no task group; add a heading such as "## Task 1: Add the pool", ` +
			`or boxes such as "- [ ] Write the pool", outside code blocks and comments`)
	}
	checks, err := o.commands(found.checks...)
	if err != nil {
		return nil, nil, err
	}
	drafts := make([]draft, len(found.parts))
	for i, p := range found.parts {
		if drafts[i], err = o.draft(p); err != nil {
			return nil, nil, err
		}
		drafts[i].ID = cmp.Or(p.label, strconv.Itoa(i+1))
	}
	if err := repeatedID(drafts); err != nil {
		if found.tasks {
			return nil, nil, err
		}
		// Other tools restart their numbering in each phase.
		for i := range drafts {
			drafts[i].ID = strconv.Itoa(i + 1)
		}
	}
	return &Plan{Title: o.title(found), Context: o.context(found.parts), Checks: checks}, drafts, nil
}

// title is the first level-1 heading or, without one, a heading that opens the text.
func (o *outline) title(found layout) string {
	at := slices.IndexFunc(o.lines[:found.parts[0].start+1], func(l line) bool { return l.level == 1 })
	if at < 0 {
		at = slices.IndexFunc(o.lines, func(l line) bool { return l.kind != hiddenLine })
	}
	first := o.lines[at]
	namesGroup := at == found.parts[0].start && (first.level > 1 || found.tasks)
	if first.kind != headingLine || namesGroup || checksHeading().MatchString(first.text) {
		return ""
	}
	return first.text
}

func (o *outline) context(parts []part) string {
	var pieces []string
	start := 0
	for _, p := range append(slices.Clip(parts), part{span: o.from(len(o.lines))}) {
		if start < p.start {
			pieces = append(pieces, o.written(span{start, p.start}))
		}
		start = p.end
	}
	return strings.Join(pieces, "\n\n")
}

func (o *outline) draft(p part) (draft, error) {
	d := draft{Group: Group{Body: o.written(p.span)}, line: o.lines[p.start].number, label: p.label}
	var prose []string
	boxIndent := -1 // of the box that the current line may hang under
	for at := p.start; at < p.end; at++ {
		l := o.lines[at]
		if l.indent <= boxIndent && l.kind != codeLine && l.kind != fenceLine {
			boxIndent = -1
		}
		name, _ := l.field()
		switch {
		case name != noField:
			last, err := o.readField(&d, span{at, p.end}, boxIndent >= 0)
			if err != nil {
				return d, err
			}
			at = last
		case l.kind == boxLine:
			o.readBox(&d, span{at, p.end})
			if boxIndent < 0 && at > p.start {
				boxIndent = l.indent
			}
		case l.kind != hiddenLine && l.kind != fenceLine && at > p.start:
			prose = append(prose, l.text)
		}
	}
	d.Ticked = len(d.Steps) > 0 && len(d.ticks) == 0
	if len(d.Steps) == 0 {
		for _, text := range prose {
			if text = squeeze(withoutComments(text)); text != "" {
				d.Steps = append(d.Steps, text)
			}
		}
	}
	if d.Title = p.title; d.Title == "" && len(d.Steps) > 0 {
		d.Title = essence(d.Steps[0])
	}
	checks, err := o.commands(o.checksWithin(p.span)...)
	d.Checks = append(d.Checks, checks...)
	return d, err
}

// readBox adds the box at the start of s as a step.
func (o *outline) readBox(d *draft, s span) {
	box := o.lines[s.start]
	words := []string{box.text}
	for at := s.start + 1; at < s.end && o.lines[at].kind == proseLine && o.adjoins(at); at++ {
		if name, _ := o.lines[at].field(); name != noField {
			break
		}
		words = append(words, o.lines[at].text)
	}
	step := squeeze(withoutComments(strings.Join(words, " ")))
	d.Steps = append(d.Steps, step)
	if label, _ := cutLabel(step); label != "" {
		d.stepLabels = append(d.stepLabels, label)
	}
	if !box.ticked {
		// A colour code has a bracket too.
		raw := colourCode().ReplaceAllStringFunc(o.written(span{s.start, s.start + 1}), func(code string) string {
			return strings.Repeat(" ", len(code))
		})
		d.ticks = append(d.ticks, edit{box.offset + strings.IndexByte(raw, '['), box.offset + strings.IndexByte(raw, ']') + 1, "[x]"})
	}
}

// readField reads the field at the start of s, and returns the index of its
// last line. A field under a box is about that step.
func (o *outline) readField(d *draft, s span, underBox bool) (int, error) {
	first := o.lines[s.start]
	name, value := first.field()
	rest := o.fieldRest(s, value == "")
	switch name {
	case agentField:
		return s.start, d.setAgent(first.number, value, underBox)
	case checkField:
		own, err := commandsIn(value, first.number)
		if err != nil {
			return 0, err
		}
		listed, err := o.commands(rest)
		d.Checks = append(append(d.Checks, own...), listed...)
		return rest.end - 1, err
	default:
		var values []string
		if value != "" {
			values = append(values, value)
		}
		for _, l := range o.lines[rest.start:rest.end] {
			values = append(values, l.text)
		}
		d.needs = append(d.needs, need{line: first.number, name: name, value: strings.Join(values, ", "), ofStep: underBox})
		return rest.end - 1, nil
	}
}

var wrappedIDs = lazy.Regexp(`(?i)^(?:(?:and|tasks?|\d[\d.-]*)[, ]*)+$`)

// fieldRest finds the lines that continue the field at the start of s: the list
// or fenced block under an empty field, or ids that were wrapped to the next line.
func (o *outline) fieldRest(s span, empty bool) span {
	first := o.lines[s.start]
	rest := span{s.start + 1, s.start + 1}
	if empty && rest.end < s.end && o.lines[rest.end].kind == fenceLine {
		return span{rest.start, o.codeEnd(rest.start)}
	}
	for ; rest.end < s.end; rest.end++ {
		l := o.lines[rest.end]
		name, _ := l.field()
		listed := empty && l.kind == itemLine && name == noField && (first.kind == proseLine || l.indent > first.indent)
		wrapped := l.kind == proseLine && o.adjoins(rest.end) && wrappedIDs().MatchString(l.text)
		if !listed && !wrapped {
			break
		}
	}
	return rest
}

func (d *draft) setAgent(line int, value string, underBox bool) error {
	match := agentName().FindStringSubmatch(strings.NewReplacer("`", "", "*", "").Replace(squeeze(withoutComments(value))))
	if match == nil || meansNone(match[1]) || strings.EqualFold(match[1], "default") {
		return nil
	}
	if d.Agent != "" && d.Agent != match[1] && !underBox {
		return errorAt(line, "a second agent, %.40q, after %.40q; a group has one agent, so keep one line", match[1], d.Agent)
	}
	d.Agent = cmp.Or(d.Agent, match[1])
	return nil
}
