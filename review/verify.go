package review

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/prompt"
)

// perCall is the most findings that one call is asked to judge or fix.
const perCall = 50

type judgePrompt struct {
	Base, Head, Findings, Code, Diff string
	// For the fixer.
	Plan   string
	Checks []string
}

// brief returns what a verifier or fixer is shown, and the same findings as JSON for DEX_FINDINGS.
func (r *round) brief(ctx context.Context, findings []Finding) (judgePrompt, []byte) {
	shown := slices.Clone(findings)
	for i := range shown {
		shown[i].Anchor, shown[i].Duplicates = "", nil // They look like ids, and get answered for.
	}
	listed, _ := json.MarshalIndent(shown, "", "  ")
	var code, diff strings.Builder
	for _, f := range findings {
		if excerpt := Excerpt(r.engine.Repo, r.at.Head, f, 8); excerpt != "" {
			code.WriteString(f.ID + " " + f.File + "\n" + excerpt + "\n")
		}
	}
	for _, changed := range r.subject.Files {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.File == changed.New.Path }) {
			header, body := r.render(ctx, changed, file{})
			diff.WriteString(header + prompt.Clip(body, 24<<10) + "\n")
		}
	}
	return judgePrompt{
		Base: r.at.Base, Head: r.at.Head, Findings: string(listed),
		Code: prompt.Clip(code.String(), 48<<10), Diff: prompt.Clip(diff.String(), 64<<10),
	}, listed
}

// refute asks a verifier about each finding. It returns what it learnt, also when some call failed.
func (r *round) refute(ctx context.Context, findings []Finding) (map[string]resolution, error) {
	verdicts := map[string]resolution{}
	if len(findings) == 0 {
		return verdicts, nil
	}
	if err := r.engine.Need(agent.Verify); err != nil {
		return verdicts, err
	}
	if err := r.begin(ctx); err != nil {
		return verdicts, err
	}
	var mu sync.Mutex
	var calls sync.WaitGroup
	var failure error
	for batch := range slices.Chunk(findings, perCall) {
		calls.Go(func() {
			var judged map[string]resolution
			err := r.call(ctx, func(site agent.Site) (err error) {
				values, listed := r.brief(ctx, batch)
				request := agent.Request{Role: agent.Verify, Plan: r.request.Plan, Findings: listed, Prompt: prompt.Render(r.engine.Prompts, embedded, agent.Verify, values)}
				judged, _, err = agent.Ask(ctx, r.engine.Agents, site, request, func(answer string) (map[string]resolution, error) { return readVerdicts(answer, batch) })
				return err
			})
			mu.Lock()
			defer mu.Unlock()
			if failure = cmp.Or(failure, err); err == nil {
				maps.Copy(verdicts, judged)
			}
		})
	}
	calls.Wait()
	return verdicts, failure
}

// verify lets no finding block until a verifier has tried to refute it on this content.
func (r *round) verify(ctx context.Context) error {
	findings, err := r.findings()
	if err != nil {
		return err
	}
	unverified := where(findings, func(f Finding) bool { return f.Blocks(r.bar) && !f.Confirmed })
	verdicts, failure := r.refute(ctx, unverified)
	return cmp.Or(r.judge(ctx, unverified, verdicts, false), failure)
}

// judge stores resolutions, each under all the ids of its finding.
func (r *round) judge(ctx context.Context, findings []Finding, resolutions map[string]resolution, fixerRan bool) error {
	j := judgement{Resolutions: []resolution{}, FixerRan: fixerRan}
	for _, finding := range findings {
		if judged, found := resolutions[finding.ID]; found {
			for _, judged.ID = range finding.ids() {
				j.Resolutions = append(j.Resolutions, judged)
				judged.Fixer = "" // A duplicate is no second fix.
			}
		}
	}
	if len(j.Resolutions) == 0 && !fixerRan {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, judged := range j.Resolutions {
		if judged.Status != Open && r.memory.resolutions[judged.ID].Status == Open {
			j.Overrules = append(j.Overrules, judged.ID)
		}
	}
	r.memory.addJudgement(j)
	return r.memory.write(ctx, r.engine.Ledger, r.at, "Judge findings in the review", ledger.JSON(r.memory.record(judgementRecord), j))
}
