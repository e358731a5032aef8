package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"git-dex/ralph"
)

// Stored is the last review of a branch.
type Stored struct {
	Branch string `json:"branch,omitempty"`
	// Head is the commit that was reviewed, and Stale says that the branch's content has changed since.
	Head  string `json:"head"`
	Stale bool   `json:"stale"`
	// Missing lists the reviewers that have not answered.
	Missing  []string  `json:"missing,omitempty"`
	Findings []Finding `json:"findings"`
}

// ErrNotReviewed means that the ledger has no review of the branch.
var ErrNotReviewed = errors.New("not reviewed")

// Last returns the findings on a range's content or, if that has not been reviewed, the branch's latest. It calls no agent.
func Last(ctx context.Context, e *ralph.Engine, at Range) (stored Stored, err error) {
	view, err := e.Ledger.View()
	if err != nil {
		return stored, err
	}
	if names, err := view.List("reviews"); err != nil || len(names) == 0 {
		return stored, cmp.Or(err, ErrNotReviewed)
	}
	subject, err := readSubject(ctx, e.Repo, at.Base, at.Head)
	if err != nil {
		return stored, err
	}
	m, err := recall(view, subject.content)
	if err != nil {
		return stored, err
	}
	reviewers, err := Reviewers(e, nil)
	if err != nil {
		return stored, err
	}
	var kin []relative
	if slices.ContainsFunc(reviewers, func(reviewer Reviewer) bool { return !m.heard(reviewer) }) {
		if kin, err = relatives(ctx, e.Repo, view, at, subject.commits, reviewers); err != nil {
			return stored, err
		}
		kin = slices.DeleteFunc(kin, func(r relative) bool { return !r.kin })
	}
	if stored.Branch, stored.Head = at.Branch, at.Head; !m.recorded {
		if len(kin) == 0 {
			return stored, ErrNotReviewed
		}
		m = kin[max(0, slices.IndexFunc(kin, func(r relative) bool { return !r.partial }))].memory
		stored.Head, stored.Stale = m.Head, m.Head != at.Head
	}
	for _, reviewer := range reviewers {
		if !m.has(reviewer) {
			stored.Missing = append(stored.Missing, reviewer.Name)
		}
		// What it last said of the branch stands until it has answered again.
		if i := slices.IndexFunc(kin, func(r relative) bool { return !r.partial && r.heard(reviewer) }); i >= 0 && !m.heard(reviewer) {
			m.addOpinion(kin[i].opinions[reviewer.Name])
		}
	}
	stored.Findings, err = current(e, at.Head, m.findings(nil))
	return stored, err
}
