package review

import "slices"

// difference is what a reviewer who has seen earlier content has yet to see.
type difference struct {
	changed []file
	// before holds the earlier state of the changed files that had one, by path.
	before map[string]file
	// dropped are files that the earlier content changed and this one does not.
	dropped []file
	claims  []string
}

func differenceFrom(earlier, now content) difference {
	d, unmatched := difference{before: map[string]file{}}, map[string]file{}
	for _, f := range earlier.Files {
		unmatched[f.New.Path] = f
	}
	for _, f := range now.Files {
		old, had := unmatched[f.New.Path]
		delete(unmatched, f.New.Path)
		if had && f.sameAs(old) {
			continue
		}
		if d.changed = append(d.changed, f); had {
			d.before[f.New.Path] = old
		}
	}
	d.dropped = slices.DeleteFunc(slices.Clone(earlier.Files), func(f file) bool {
		_, isDropped := unmatched[f.New.Path]
		return !isDropped
	})
	d.claims = slices.DeleteFunc(slices.Clone(now.Claims), func(claim string) bool { return slices.Contains(earlier.Claims, claim) })
	return d
}

func (d difference) size() int { return len(d.changed) + len(d.dropped) + len(d.claims) }

// readBy keeps the part that concerns a reviewer.
func (d difference) readBy(reviewer Reviewer) difference {
	if len(reviewer.Paths) == 0 {
		return d
	}
	foreign := func(f file) bool { return !reviewer.reads(f.New.Path) && !reviewer.reads(f.Old.Path) }
	return difference{changed: slices.DeleteFunc(slices.Clone(d.changed), foreign), before: d.before, dropped: slices.DeleteFunc(slices.Clone(d.dropped), foreign)}
}

// ancestor is a relative that is an earlier state of the subject.
type ancestor struct {
	relative
	difference
}

// ancestors keeps the relatives that overlap with the subject, in their order.
func (r *round) ancestors(candidates []relative) []ancestor {
	var found []ancestor
	for _, candidate := range candidates {
		d := differenceFrom(candidate.content, r.subject.content)
		shared := len(candidate.Files) - len(d.dropped)
		// Another branch may touch the same files; it must also have made the same changes to most of its own.
		if unchanged := shared - len(d.before); !candidate.kin && unchanged*2 < len(candidate.Files) || shared == 0 && len(candidate.Files) > 0 {
			continue
		}
		// A change that the base now has was not dropped.
		d.dropped = slices.DeleteFunc(d.dropped, func(f file) bool {
			now, err := r.engine.Repo.Stat(r.subject.Head + ":" + f.New.Path)
			return f.Old.Blob != f.New.Blob && (now.ID == f.New.Blob || err != nil && !f.New.Exists())
		})
		found = append(found, ancestor{candidate, d})
	}
	return found
}

// assignment is what one reviewer must read, and what it said before.
type assignment struct {
	Reviewer
	difference
	// since is the head of the content that it has seen, if it reads only a difference.
	since   string
	carried []Finding
}

// assign gives a reviewer the smallest difference from content that it has reviewed, or else everything.
func (r *round) assign(reviewer Reviewer, ancestors []ancestor, afresh bool) assignment {
	a := assignment{Reviewer: reviewer, difference: differenceFrom(content{}, r.subject.content).readBy(reviewer)}
	// Its latest word on this change carries over, even if it has been redefined or starts afresh.
	latest, spoke := r.memory.opinions[reviewer.Name]
	a.carried = latest.Findings
	isFirstWord := !spoke
	var basis []Finding
	for _, earlier := range ancestors {
		said, took := earlier.opinions[reviewer.Name]
		if took && !spoke {
			a.carried, spoke = said.Findings, true
		}
		if d := earlier.readBy(reviewer); !afresh && earlier.has(reviewer) && (a.since == "" || d.size() < a.size()) {
			a.difference, a.since, basis = d, earlier.Head, said.Findings
		}
	}
	// What was open in the content that it builds on is open in the parts that it does not read again.
	a.carried = overlay(a.carried, basis)
	for i := range a.carried {
		a.carried[i].Confirmed = a.carried[i].Confirmed && a.since != "" && a.size() == 0 && len(reviewer.Paths) == 0
	}
	if isFirstWord { // A verifier may have judged this content in a round that the reviewer did not finish.
		resolve(a.carried, r.memory.resolutions)
	}
	return a
}

// overlay returns the findings with those of the same id replaced, and new ones added.
// An open finding is not made milder by being reported again: only a verifier closes what blocks.
func overlay(findings, newer []Finding) []Finding {
	all, position := append([]Finding{}, findings...), map[string]int{}
	for i, finding := range all {
		position[finding.ID] = i
	}
	for _, finding := range newer {
		if at, known := position[finding.ID]; known {
			if all[at].Status != Open || finding.Severity.rank() >= all[at].Severity.rank() {
				all[at] = finding
			}
		} else {
			position[finding.ID], all = len(all), append(all, finding)
		}
	}
	return all
}
