package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph"
)

// Dismissal is a person's decision that a finding needs no fix. It holds wherever the finding turns up again.
type Dismissal struct {
	Finding Finding `json:"finding"`
}

// Dismissals are filed by path, so that a review reads only those on its own files.
const dismissalsDir = "dismissed"

func dismissalsOn(file string) string { return dismissalsDir + "/" + ledger.Digest(file)[:16] }

func readDismissals(view *ledger.View, files []string) (map[string]Dismissal, error) {
	byID := map[string]Dismissal{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		dismissals, err := ledger.DecodeAll[Dismissal](view, dismissalsOn(file), ".json")
		if err != nil {
			return nil, err
		}
		for _, dismissal := range dismissals {
			for _, id := range dismissal.Finding.ids() {
				byID[id] = dismissal
			}
		}
	}
	return byID, nil
}

// current brings stored findings up to date: with dismissals, and with their lines in a commit.
func current(e *ralph.Engine, commit string, findings []Finding) ([]Finding, error) {
	if len(findings) == 0 {
		return findings, nil
	}
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	var files []string
	for _, finding := range findings {
		files = append(files, finding.File)
	}
	dismissals, err := readDismissals(view, files)
	for i, finding := range findings {
		for _, id := range finding.ids() {
			if dismissal, found := dismissals[id]; found && finding.Status == Open {
				findings[i].Status, findings[i].Reason = Dismissed, dismissal.Finding.Reason
			}
		}
	}
	follow(e.Repo, commit, findings)
	return findings, err
}

// Dismiss records that the finding with this id, or the start of one, needs no fix.
func Dismiss(ctx context.Context, e *ralph.Engine, id, reason string) (Finding, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return Finding{}, gitx.Usagef("a dismissal needs a reason, which later reviewers are told; add -m \"why it is fine\"")
	}
	finding, err := find(e, strings.ToLower(id))
	if err != nil {
		return finding, err
	}
	finding.Status, finding.Reason = Dismissed, reason
	record := ledger.JSON(dismissalsOn(finding.File)+"/"+ledger.Stamp()+".json", Dismissal{finding})
	return finding, e.Ledger.Append(ctx, "Dismiss finding "+finding.ID, record)
}

func find(e *ralph.Engine, id string) (Finding, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return Finding{}, err
	}
	seen := 0
	for entry, err := range ledger.Newest[entry](view, reviewsJournal) {
		if err != nil {
			return Finding{}, err
		}
		if seen++; seen > recentReviews || len(id) < 4 {
			break
		}
		m, err := readMemory(view, entry.Dir)
		if err != nil {
			return Finding{}, err
		}
		matches := where(m.findings(nil), func(f Finding) bool {
			return slices.ContainsFunc(f.ids(), func(known string) bool { return strings.HasPrefix(known, id) })
		})
		if len(matches) > 1 {
			return Finding{}, gitx.Usagef("the ids of several findings start with %q; give all eight characters", id)
		} else if len(matches) == 1 {
			return matches[0], nil
		}
	}
	return Finding{}, gitx.Usagef("there is no finding %q; `git dex findings` lists them with their ids", id)
}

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
