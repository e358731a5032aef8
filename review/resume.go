package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
)

// shelf is where a fix of this content waits.
func (r *round) shelf() ralph.Shelf { return ralph.Shelf("review/" + path.Base(r.memory.dir)[:12]) }

// claimedBy returns the ids of the findings that a commit says it fixes.
func claimedBy(commit gitx.Commit) []string {
	return strings.Fields(strings.Join(ralph.Trailers(commit.Message, ralph.FixTrailer), " "))
}

// resume picks up after a run that ended between landing a fix and judging it, so that the fixer is not paid twice.
func (r *round) resume(ctx context.Context) error {
	if r.memory.fixerRan {
		return nil
	}
	var claimed []string
	for _, commit := range slices.Backward(r.subject.commits) {
		ids := claimedBy(commit)
		if len(ids) == 0 || len(commit.Parents) == 0 {
			break
		}
		claimed = append(claimed, ids...)
		if err := r.inheritShelf(ctx, commit.Parents[0]); err != nil {
			return err
		}
	}
	if len(claimed) == 0 {
		return nil
	}
	findings, err := r.findings()
	if err != nil {
		return err
	}
	unjudged := where(findings, func(f Finding) bool { return f.Status == Open && !f.Confirmed && slices.Contains(claimed, f.ID) })
	verdicts, failure := r.refute(ctx, where(unjudged, func(f Finding) bool { return f.Blocks(r.bar) }))
	for id, verdict := range verdicts {
		if verdict.Status != Open {
			verdict.Status = Fixed
			verdicts[id] = verdict
		}
	}
	for _, minor := range where(unjudged, func(f Finding) bool { return !f.Blocks(r.bar) }) {
		verdicts[minor.ID] = resolution{ID: minor.ID, Status: Fixed}
	}
	return cmp.Or(r.judge(ctx, unjudged, verdicts, false), failure)
}

// inheritShelf takes over what has not landed of a fix that began at an earlier commit.
func (r *round) inheritShelf(ctx context.Context, commit string) error {
	at := r.at
	at.Head = commit
	earlier, err := r.open(ctx, at)
	if err != nil || earlier.shelf() == r.shelf() {
		return err
	}
	work, found, err := r.engine.Shelved(earlier.shelf())
	if !found {
		return err
	}
	if landed, _ := r.engine.Repo.TreeOf(r.at.Head); landed != work.Tree {
		if err := r.engine.Repo.SetRef(ctx, r.shelf().Finished(), work.ID); err != nil {
			return err
		}
	}
	return r.engine.Unshelve(ctx, earlier.shelf())
}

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
