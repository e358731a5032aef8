package review

import (
	"context"
	"slices"
)

// resumeFocus finishes the focused round of a fix that landed just before a run stopped.
// Otherwise every reviewer would read the fix.
func (r *round) resumeFocus(ctx context.Context) (*round, error) {
	findings, err := r.findings()
	unverified := slices.ContainsFunc(findings, func(f Finding) bool { return f.Blocks(r.bar) && !f.Confirmed })
	if err != nil || r.heardAll() && !unverified {
		return r, err
	}
	fix := fixed{head: r.at.Head, claims: map[string]resolution{}}
	for i := len(r.subject.commits) - 1; i > 0; i-- {
		ids := claimedBy(r.subject.commits[i])
		if len(ids) == 0 {
			break
		}
		fix.landed++
		for _, id := range ids {
			fix.claims[id] = resolution{ID: id, Status: Fixed}
		}
		at := r.at
		at.Head = r.subject.commits[i-1].ID
		before, err := r.open(ctx, at)
		if err != nil {
			return r, err
		}
		// A fix with steps yet to land is not ready to be judged.
		if _, shelved, err := r.engine.Shelved(before.shelf()); shelved || err != nil {
			return r, err
		}
		if !before.heardAll() {
			continue
		}
		if findings, err = before.findings(); err != nil {
			return r, err
		}
		unjudged := where(findings, func(f Finding) bool { return f.Status == Open && r.memory.resolutions[f.ID].ID == "" })
		return before.refocus(ctx, unjudged, fix)
	}
	return r, nil
}

func (r *round) heardAll() bool {
	return !slices.ContainsFunc(r.reviewers, func(reviewer Reviewer) bool { return !r.memory.has(reviewer) })
}
