package review

import (
	"context"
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
