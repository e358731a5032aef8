package ui

import (
	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph/event"
)

// Gate writes the reviews of a push and, if they block it, the ways on.
func Gate(p *Page, reviews job.Reviews) {
	for _, report := range reviews.Reports {
		if report.Empty {
			p.Linef("The commits up to %s change no file: nothing to review.", gitx.ShortID(report.Head))
		} else {
			Report(p, report)
		}
	}
	Problems(p, reviews.Problems)
	if reviews.Run.Result == event.Complete {
		// Git holds the connection open meanwhile, and dies without a word if the server has closed it.
		if reviews.Run.Calls > 0 {
			p.Linef("%s", p.Paint(Dim, "The verdict is stored. If the connection was lost meanwhile, push again: that needs no review."))
		}
		return
	}
	way := func(purpose string, words ...string) {
		p.Linef("  %-16s %s", purpose, p.Paint(Cyan, gitx.Quote(words...)))
	}
	p.Linef("%s", p.Paint(Red, "git-dex blocked the push."))
	if reviews.Run.Result != event.NeedsFixes {
		p.Linef("  The review is not finished. Push again to resume it.")
	}
	hasFindings := false
	for _, report := range reviews.Reports {
		if len(report.Blocking()) == 0 {
			continue
		}
		hasFindings = true
		if report.Branch != "" {
			way("Fix:", "git", "dex", "review", "--fix", report.Branch, "--base-ref", gitx.ShortID(report.Base))
		}
	}
	if hasFindings {
		way("Dismiss:", "git", "dex", "findings", "dismiss", "ID", "-m", "REASON")
	}
	way("Skip the review:", "GIT_DEX_SKIP=1", "git", "push")
	way("Skip all hooks:", "git", "push", "--no-verify")
}
