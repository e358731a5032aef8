package review

import (
	"maps"
	"slices"
)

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
		if d.changed = append(d.changed, f); had && !old.Unread {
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

// readsLike reports whether two differences give the same diff.
func (d difference) readsLike(other difference) bool {
	return slices.Equal(d.changed, other.changed) && maps.Equal(d.before, other.before) && slices.Equal(d.dropped, other.dropped)
}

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
	paths, blobs := map[string]bool{}, map[string]bool{} // By its blob, a new file is known under another name.
	for _, f := range r.subject.Files {
		paths[f.Old.Path], paths[f.New.Path], blobs[f.New.Blob] = true, true, true
	}
	for _, candidate := range candidates {
		d := differenceFrom(candidate.content, r.subject.content)
		overlaps := len(candidate.Files) == 0 || slices.ContainsFunc(candidate.Files, func(f file) bool {
			return paths[f.New.Path] || paths[f.Old.Path] || f.New.Exists() && blobs[f.New.Blob]
		})
		// Another branch may touch the same files; it must also have made the same changes to most of its own.
		if unchanged := len(r.subject.Files) - len(d.changed); !overlaps || !candidate.kin && unchanged*2 < len(candidate.Files) {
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
	a := assignment{Reviewer: reviewer, difference: difference{changed: r.subject.Files, claims: r.subject.Claims}.readBy(reviewer)}
	var basis []Finding
	for _, earlier := range ancestors {
		if d := earlier.readBy(reviewer); !afresh && earlier.has(reviewer) && (a.since == "" || d.size() < a.size()) {
			a.difference, a.since, basis = d, earlier.Head, r.inherited(earlier, reviewer)
		}
	}
	// Its latest word on each finding carries over, even if it has been redefined or starts afresh.
	latest, spoke := r.memory.opinions[reviewer.Name]
	a.carried = withOlder([]Finding{}, latest.Findings)
	for _, earlier := range ancestors {
		a.carried = withOlder(a.carried, where(r.inherited(earlier, reviewer), func(f Finding) bool {
			// "Not in this change" is a verdict on one range only, but a fix holds in any.
			return f.Status == Open || earlier.kin && (!earlier.partial || f.Status == Fixed)
		}))
	}
	// What was open in the content that it builds on is open in the parts that it does not read again.
	a.carried = withOlder(overlay(a.carried, where(basis, func(f Finding) bool { return f.Status == Open })), basis)
	for i := range a.carried {
		a.carried[i].Confirmed = a.carried[i].Confirmed && a.since != "" && a.size() == 0 && len(reviewer.Paths) == 0
	}
	if !spoke { // A verifier may have judged this content in a round that the reviewer did not finish.
		resolve(a.carried, r.memory.resolutions)
	}
	return a
}

// inherited returns a reviewer's findings on an ancestor, less those on another branch's own files.
func (r *round) inherited(earlier ancestor, reviewer Reviewer) []Finding {
	return where(earlier.opinions[reviewer.Name].Findings, func(f Finding) bool {
		return earlier.kin || !slices.ContainsFunc(earlier.dropped, func(gone file) bool { return gone.New.Path == f.File })
	})
}

// withOlder adds the older findings that are not among the findings.
func withOlder(findings, older []Finding) []Finding {
	known := map[string]bool{}
	for _, f := range findings {
		known[f.ID] = true
	}
	return append(findings, where(older, func(f Finding) bool { return !known[f.ID] })...)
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
