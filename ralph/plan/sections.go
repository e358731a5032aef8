package plan

import (
	"slices"
	"strings"

	"git-dex/gitx/lazy"
)

// section is a heading with the lines up to the next heading. The lines before
// the first heading are a section of level 0.
type section struct {
	span
	level   uint8
	heading string
	// kind and id are set for a heading of the form "Task N".
	kind, id string
	boxes    bool
}

// part is the place of a group in the text.
type part struct {
	span
	label, title string
}

var (
	checksHeading = lazy.Regexp(`(?i)^[^\pL]*(checks|validation commands?)( \(.*\))?[^\pL]*$`)
	boxNumber     = lazy.Regexp(`^(\d+)(?:(?:\.\d+)+\.?|[.)])\*?(?:\s|$)`)
)

func (s section) holdsChecks() bool { return checksHeading().MatchString(s.heading) }

func (o *outline) sections() []section {
	var sections []section
	for start := 0; start < len(o.lines); {
		s := section{span: span{start, o.find(headingLine, o.from(start+1))}}
		if first := o.lines[start]; first.kind == headingLine {
			s.level, s.heading = first.level, first.text
			s.kind, s.id, _ = cutTask(s.heading)
		}
		s.boxes = o.hasBox(s.span)
		sections = append(sections, s)
		start = s.end
	}
	return sections
}

// extend joins the first section with the deeper ones after it, for as long as
// they belong. It returns the whole and the sections that are left.
func extend(sections []section, belongs func(section) bool) (section, []section) {
	whole, rest := sections[0], sections[1:]
	for len(rest) > 0 && whole.level > 0 && rest[0].level > whole.level && belongs(rest[0]) {
		whole.end, whole.boxes = rest[0].end, whole.boxes || rest[0].boxes
		rest = rest[1:]
	}
	return whole, rest
}

// layout says where the groups and the checks of a text are.
type layout struct {
	parts  []part
	checks []span
	// tasks says that the groups come from "Task N" headings.
	tasks bool
}

func (o *outline) layout() layout {
	sections := o.sections()
	found := layout{tasks: slices.ContainsFunc(sections, func(s section) bool { return s.id != "" })}
	for len(sections) > 0 {
		whole := sections[0]
		switch {
		case whole.holdsChecks():
			whole, sections = extend(sections, func(s section) bool { return s.id == "" && !s.boxes })
			found.checks = append(found.checks, whole.span)
		case whole.id != "":
			whole, sections = extend(sections, whole.owns)
			if len(sections) > 0 && whole.onlyHeads(sections[0]) {
				// Its subsections may hold checks.
				found.checks = append(found.checks, o.checksWithin(whole.span)...)
				continue
			}
			_, _, title := cutTask(whole.heading)
			found.parts = append(found.parts, part{whole.span, whole.id, title})
		case whole.boxes && !found.tasks:
			whole, sections = extend(sections, func(s section) bool { return whole.level > 1 && !s.boxes && !s.holdsChecks() })
			found.parts = append(found.parts, o.boxParts(whole)...)
		default:
			sections = sections[1:]
		}
	}
	return found
}

// owns reports whether a deeper section is part of the task s, as "Notes" and
// "Task 2.1" are of "Task 2".
func (s section) owns(deeper section) bool {
	return deeper.id == "" || (deeper.kind == s.kind && strings.HasPrefix(deeper.id+".", s.id+"."))
}

// onlyHeads reports whether s is just a title or an iteration above tasks.
func (s section) onlyHeads(next section) bool {
	return !s.boxes && next.level > s.level && (s.level == 1 && s.start == 0 && s.id != "1" || s.kind != next.kind)
}

// checksWithin finds the subsections of s that list checks.
func (o *outline) checksWithin(s span) []span {
	var found []span
	for at := s.start + 1; at < s.end; at++ {
		if l := o.lines[at]; l.kind == headingLine && checksHeading().MatchString(l.text) {
			found = append(found, span{at, o.find(headingLine, span{at + 1, s.end})})
		}
	}
	return found
}

// boxParts makes a section with boxes one group or, if its boxes are numbered
// 1., 1.1, 2., a group for each top-level number.
func (o *outline) boxParts(s section) []part {
	first := o.find(boxLine, s.span)
	var parts []part
	for at := first; at < s.end; at = o.find(boxLine, span{at + 1, s.end}) {
		box := o.lines[at]
		number := boxNumber().FindStringSubmatch(withoutBold(box.text))
		if number == nil || box.indent > o.lines[first].indent+1 {
			continue
		}
		if last := len(parts) - 1; last >= 0 {
			if parts[last].label == number[1] && strings.Contains(strings.TrimRight(number[0], ".* "), ".") {
				continue
			}
			parts[last].end = at
		}
		_, title := cutLabel(squeeze(withoutComments(box.text)))
		parts = append(parts, part{span{at, s.end}, number[1], title})
	}
	// A field above the boxes speaks of the section as one group.
	if len(parts) > 1 && parts[0].start == first && !slices.ContainsFunc(o.lines[s.start:first], line.isOwnField) {
		return parts
	}
	label, title := cutLabel(s.heading)
	return []part{{s.span, label, title}}
}
