package review

import (
	"context"
	"slices"

	"git-dex/gitx"
)

// ByCommit files each finding under one commit of the range: the one that fixed it, else
// the last to add its line, else the last to change its file, else the head.
func ByCommit(ctx context.Context, repo *gitx.Repo, at Range, findings []Finding) (map[string][]Finding, error) {
	if len(findings) == 0 {
		return nil, nil
	}
	commits, err := repo.Log(ctx, gitx.LogRequest{Tip: at.Head, Not: []string{at.Base}})
	if err != nil {
		return nil, err
	}
	fixedBy := map[string]string{}
	for _, commit := range commits {
		for _, id := range claimedBy(commit) {
			fixedBy[id] = commit.ID
		}
	}
	touched, err := repo.Touched(ctx, commits)
	added := map[[2]string]map[string]int{}
	owner := func(f Finding) string {
		if fix := fixedBy[f.ID]; fix != "" && f.Status == Fixed {
			return fix
		}
		changers := touched[f.File]
		if len(changers) == 0 {
			return at.Head
		}
		for _, commit := range slices.Backward(changers) {
			key := [2]string{commit, f.File}
			if added[key] == nil {
				added[key] = addedAnchors(repo, commit, f.File)
			}
			if added[key][f.Anchor] > 0 {
				return commit
			}
		}
		return changers[len(changers)-1]
	}
	byCommit := map[string][]Finding{}
	for _, f := range findings {
		commit := owner(f)
		byCommit[commit] = append(byCommit[commit], f)
	}
	return byCommit, err
}

// addedAnchors counts how many more lines of each text a file has than it had in the commit's parent.
func addedAnchors(repo *gitx.Repo, commit, file string) map[string]int {
	lines, anchors := map[string]int{}, map[string]int{}
	for _, line := range linesOf(repo, commit, file) {
		lines[line]++
	}
	for _, line := range linesOf(repo, commit+"^", file) {
		lines[line]--
	}
	for line, more := range lines {
		if more != 0 {
			anchors[anchorOf(line)] += more
		}
	}
	return anchors
}
