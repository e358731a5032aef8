package web

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

type repositoryView struct {
	Name   string `json:"name"`
	Root   string `json:"root"`
	Branch string `json:"branch"`
}

func repository(r *http.Request, e *ralph.Engine) (repositoryView, error) {
	branch, err := e.Repo.CurrentBranch(r.Context())
	return repositoryView{filepath.Base(e.Repo.Root), e.Repo.Root, branch}, err
}

func listCommits(r *http.Request, e *ralph.Engine) ([]job.LogEntry, error) {
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	branch := r.URL.Query().Get("branch")
	at, err := review.RangeOf(r.Context(), e, branch)
	if at.Head == "" {
		return nil, err
	}
	revisions := []string{at.Head}
	if at.Branch != "" {
		revisions[0] = gitx.BranchRef(at.Branch)
	}
	// A branch with no base, or with nothing beyond it, shows its latest commits.
	if err == nil && at.Base != at.Head && at.Base != e.Repo.EmptyTree() {
		revisions = append(revisions, "^"+at.Base)
	}
	return job.ReadLog(r.Context(), e, revisions, limit)
}

type findingView struct {
	review.Finding
	Hunk    string `json:"hunk,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
}

type reviewView struct {
	review.Stored
	Findings []findingView `json:"findings"`
}

const (
	// linesAround is how much code a finding gets on each side.
	linesAround = 6
	maxDiff     = 32 << 20
)

func listFindings(r *http.Request, e *ralph.Engine) (reviewView, error) {
	ctx, view := r.Context(), reviewView{Findings: []findingView{}}
	at, err := review.RangeOf(ctx, e, r.URL.Query().Get("branch"))
	if err != nil {
		return view, err
	}
	if view.Stored, err = review.Last(ctx, e, at); errors.Is(err, review.ErrNotReviewed) {
		return view, nil
	} else if err != nil || len(view.Stored.Findings) == 0 {
		return view, err
	}
	// A diff that is too large leaves each finding with its excerpt.
	patches, _ := e.Repo.Patches(ctx, at.Base, at.Head, nil, maxDiff)
	for _, finding := range view.Stored.Findings {
		shown := findingView{Finding: finding, Hunk: patches[finding.File].Around(finding.Line, linesAround)}
		if shown.Hunk == "" {
			shown.Excerpt = review.Excerpt(e.Repo, at.Head, finding, linesAround)
		}
		view.Findings = append(view.Findings, shown)
	}
	return view, nil
}

func dismissFinding(r *http.Request, e *ralph.Engine) (review.Finding, error) {
	body, err := decode[struct {
		Reason string `json:"reason"`
	}](r)
	if err != nil {
		return review.Finding{}, err
	}
	if strings.TrimSpace(body.Reason) == "" {
		return review.Finding{}, gitx.Usagef(`a dismissal needs a reason, which later reviewers are told; send {"reason": "why it is fine"}`)
	}
	return review.Dismiss(r.Context(), e, r.PathValue("id"), body.Reason)
}
