package hooks

import (
	"context"
	"slices"

	"git-dex/gitx"
	"git-dex/review"
)

// maxStarts bounds the search for reviews that together cover a push.
const maxStarts = 6

// rangeOf chooses an update's base. Any base is sound that the remote has, or up to which reviews
// have passed; of those it takes one whose review has been paid for.
func (g gate) rangeOf(ctx context.Context, update Update, outgoing gitx.Outgoing) (review.Range, error) {
	branch, err := g.branchOf(ctx, update)
	if err != nil {
		return review.Range{}, err
	}
	// whole is the range that `git dex review` takes, and pushed that of the outgoing commits.
	whole := review.Range{Branch: branch, Head: update.LocalID}
	whole.StartAtRoot(g.engine)
	pushed := whole
	if g.baseRef != "" {
		if err := whole.StartAt(ctx, g.engine, g.baseRef); err != nil {
			return whole, err
		}
	}
	switch footing := outgoing.Footing; {
	case slices.Contains(footing, whole.Base):
		pushed = whole
	case slices.Contains(footing, update.RemoteID):
		pushed.Base, pushed.BaseName = update.RemoteID, "what the remote has"
	case len(footing) > 0:
		pushed.Base, pushed.BaseName = footing[0], "what the remote has"
	}
	if outgoing.Commits[whole.Base] || whole.Base == g.engine.Repo.EmptyTree() {
		whole = pushed
	}

	starts, err := review.Starts(ctx, g.engine, whole)
	if err != nil || len(starts) == 0 && whole == pushed {
		return pushed, err
	}
	c := cover{gate: g, outgoing: outgoing, starts: starts[:min(len(starts), maxStarts)], bases: slices.Compact([]review.Range{pushed, whole})}
	if at, found, err := c.find(ctx, pushed.Head, false); found || err != nil {
		return at, err
	}
	if whole == pushed {
		return pushed, nil
	}
	// If the published part was reviewed, the whole costs only the difference, and still counts after a rebase.
	published := whole
	published.Head = pushed.Base
	if read, _, err := g.recalled(ctx, published); read || err != nil {
		return whole, err
	}
	return pushed, nil
}

func (g gate) recalled(ctx context.Context, at review.Range) (read, passed bool, err error) {
	return review.Recalled(ctx, g.engine, review.Request{Range: at, Reviewers: g.reviewers})
}

// cover searches for stored reviews that, end to end, reach from a commit down to what the remote has.
type cover struct {
	gate
	outgoing gitx.Outgoing
	// bases start at commits that the remote has.
	bases []review.Range
	// starts are where other reviews may have begun, newest first.
	starts []string
}

// find returns the topmost review. Those below it must have passed, since only that one is reported.
func (c cover) find(ctx context.Context, head string, mustPass bool) (review.Range, bool, error) {
	candidates := slices.Clone(c.bases)
	for _, start := range c.starts {
		if !slices.ContainsFunc(c.bases, func(at review.Range) bool { return at.Base == start }) {
			candidates = append(candidates, review.Range{Branch: c.bases[0].Branch, Base: start, BaseName: "the start of an earlier review"})
		}
	}
	for _, at := range candidates {
		at.Head = head
		read, passed, err := c.recalled(ctx, at)
		if err != nil {
			return at, false, err
		}
		found := passed || read && !mustPass
		if found && c.outgoing.Commits[at.Base] {
			below := c
			below.starts = c.starts[slices.Index(c.starts, at.Base)+1:]
			_, found, err = below.find(ctx, at.Base, true)
		}
		if found || err != nil {
			return at, found, err
		}
	}
	return review.Range{}, false, nil
}
