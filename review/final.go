package review

import (
	"context"
	"slices"

	"git-dex/gitx/ledger"
	"git-dex/ralph"
	"git-dex/ralph/agent"
)

// finalName is the reviewer that --duo adds. It reads the change last, once the others' findings are dealt with.
const finalName = agent.FinalReviewer

func finalReviewer(e *ralph.Engine) Reviewer {
	reviewer, _ := define(finalName, "") // Its focus is embedded.
	reviewer.definition = ledger.Digest(finalName, reviewer.Focus, e.Prompts.Standing(), e.Prompts.Brief(agent.Review))
	if e.Settings.Duo {
		reviewer.Agent, reviewer.last = e.Settings.RoleAgents[string(agent.Verify)], true
	}
	return reviewer
}

func isFinal(r Reviewer) bool { return r.Name == finalName }

// heedFinal keeps an earlier final review of this content in force, so that leaving out --duo clears no finding.
func (r *round) heedFinal() {
	if earlier, heard := r.memory.opinions[finalName]; heard && !r.request.Force && !slices.ContainsFunc(r.reviewers, isFinal) {
		final := finalReviewer(r.engine)
		final.definition = earlier.Definition
		r.reviewers = append(slices.Clone(r.reviewers), final)
	}
}

// conduct has the change reviewed and its findings settled. It returns the round of the last content.
func (r *round) conduct(ctx context.Context) (_ *round, err error) {
	s, all := r.session, r.reviewers
	defer func() { s.reviewers = all }()
	s.reviewers = slices.DeleteFunc(slices.Clone(all), func(reviewer Reviewer) bool { return reviewer.last })
	if s.request.Fix && !s.request.Force {
		r, err = r.resumeFocus(ctx)
	}
	if err == nil {
		err = r.gather(ctx, s.request.Force)
	}
	last := slices.IndexFunc(all, func(reviewer Reviewer) bool { return reviewer.last })
	if err == nil && s.request.Fix {
		r, err = r.mend(ctx)
	}
	if err != nil {
		return r, err
	}
	if last >= 0 {
		s.reviewers = all[last : last+1]
		if err := r.gather(ctx, s.request.Force); err != nil {
			return r, err
		}
		own, err := r.findings()
		if err != nil {
			return r, err
		}
		if s.reviewers = all; s.request.Fix && slices.ContainsFunc(own, func(f Finding) bool { return f.Status == Open }) {
			return r.mend(ctx)
		}
	}
	if s.request.Fix {
		return r, nil
	}
	return r, r.verify(ctx)
}
