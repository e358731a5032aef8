package ui

import (
	"strings"

	"git-dex/finalize"
	"git-dex/gitx"
	"git-dex/ralph/event"
)

func commitLines(p *Page, commits []event.Commit) {
	for _, commit := range commits {
		p.Linef("  %s %s", p.Paint(Yellow, gitx.ShortID(commit.ID)), commit.Subject)
	}
}

// finalized writes what became of a branch, or what would.
func finalized(p *Page, r finalize.Report) {
	base := r.BaseName + " (" + gitx.ShortID(r.Base) + ")"
	switch {
	case r.DryRun:
		p.Linef("Before: %s on %s", Count(len(r.Before), "commit"), r.Branch)
		commitLines(p, r.Before)
		alreadyUpstream(p, r)
		p.Linef("After: %s on top of %s", Count(len(r.After), "commit"), base)
		commitLines(p, r.After)
		if c := r.Conflict; c != nil {
			p.Linef("%s conflicts in %s, which an agent would resolve; later commits were not tried.", gitx.ShortID(c.Commit.ID), strings.Join(c.Paths, ", "))
		}
		p.Linef("This was a dry run: no check ran, and %s did not move.", r.Branch)
	case r.New == "" && r.Attempt != "":
		p.Linef("%s is unchanged. The attempt is kept at %s.", r.Branch, r.Attempt)
	case r.New == "":
		p.Linef("%s is unchanged.", r.Branch)
	case r.New == r.Old:
		p.Linef("%s is already final: %s on top of %s.", r.Branch, Count(len(r.After), "commit"), base)
	default:
		alreadyUpstream(p, r)
		p.Linef("Finalized %s: %s on top of %s", r.Branch, Count(len(r.After), "commit"), base)
		commitLines(p, r.After)
		p.Linef("%s", p.Paint(Dim, "It was "+Count(len(r.Before), "commit")+" at "+gitx.ShortID(r.Old)+"; `git dex undo` goes back."))
	}
	if r.Pushed != "" {
		p.Linef("Pushed to %s.", r.Pushed)
	}
}

func alreadyUpstream(p *Page, r finalize.Report) {
	if len(r.Upstream) > 0 {
		p.Linef("Already in %s:", r.BaseName)
		commitLines(p, r.Upstream)
	}
}
