package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/prompt"
)

type reviewPrompt struct {
	Base, Head, Plan, Commits string
	// Since is set if the diff is only what changed since an earlier review.
	Since               string
	Part, Parts         int
	Diff, Tests, Claims string
	Dismissed, Known    string
	Name, Focus         string
}

func (r *round) promptFor(a assignment, parts []*part, i int) reviewPrompt {
	values := reviewPrompt{
		Base: r.at.Base, Head: r.at.Head, Since: a.since, Part: i + 1, Parts: len(parts), Name: a.Name, Focus: a.Focus,
		Diff: parts[i].diff(), Tests: touchedTests(parts[i].files), Claims: strings.Join(a.claims, "\n"),
	}
	commits := r.subject.commits
	if at := slices.IndexFunc(commits, func(c gitx.Commit) bool { return c.ID == a.since }); at >= 0 {
		commits = commits[at+1:]
	} else if a.since != "" {
		commits = commits[max(0, len(commits)-3):]
	}
	values.Commits = messages(commits)
	// Without the plan, a fix that drops a required feature looks like any other.
	if a.since == "" || a.Name == "implementation" {
		values.Plan = r.planText()
	}
	inPart := func(f Finding) bool {
		_, inChange := r.subject.patches[f.File]
		return !inChange || slices.ContainsFunc(parts[i].files, func(changed *file) bool { return changed.New.Path == f.File })
	}
	var dismissed []Finding
	for _, dismissal := range r.dismissals {
		dismissed = append(dismissed, dismissal.Finding)
	}
	slices.SortFunc(dismissed, func(a, b Finding) int { return cmp.Compare(a.ID, b.ID) })
	dismissed = slices.CompactFunc(dismissed, func(a, b Finding) bool { return a.ID == b.ID })
	values.Dismissed = titles(where(dismissed, inPart))
	values.Known = titles(where(a.carried, func(f Finding) bool { return f.Status == Open && r.dismissals[f.ID].Finding.ID == "" && inPart(f) }))
	return values
}

func titles(findings []Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d: %s", f.File, f.Line, f.Title)
		if f.Status == Dismissed {
			text.WriteString(" (because: " + f.Reason + ")")
		}
		text.WriteString("\n")
	}
	return prompt.Clip(text.String(), 16<<10)
}

func messages(commits []gitx.Commit) string {
	var text strings.Builder
	for _, commit := range commits {
		body, _ := ralph.SplitTrailers(commit.Message)
		text.WriteString("* " + strings.ReplaceAll(prompt.Clip(body, 1000), "\n", "\n  ") + "\n")
	}
	return prompt.Clip(text.String(), 12<<10)
}

// plan is the one that the newest of the commits was built from, or nil if the ledger lacks it.
func (r *round) plan() (*ralph.Stored, error) {
	for _, commit := range slices.Backward(r.subject.commits) {
		if names := ralph.Trailers(commit.Message, ralph.PlanTrailer); len(names) > 0 {
			if stored, err := r.engine.LoadPlan(names[0]); !errors.Is(err, ralph.ErrNoPlan) {
				return stored, err
			}
			break
		}
	}
	return nil, nil
}

func (r *round) planText() string {
	if stored, _ := r.plan(); stored != nil { // Reviewers can do without it.
		return prompt.Clip(stored.Text, 32<<10)
	}
	return ""
}
