package shell

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/score"
)

// header is where the repository stands. It is read again after each piece of work.
type header struct {
	repository, branch, scores string
	// plans are the names to complete.
	plans []string
}

// readHeader does without what it cannot read: the command that needs that will say why.
func readHeader(ctx context.Context, e *ralph.Engine) header {
	branch, _ := e.Repo.CurrentBranch(ctx)
	h := header{repository: filepath.Base(e.Repo.Root), branch: cmp.Or(branch, "a detached HEAD")}
	h.plans, _ = e.RecentPlans(20)
	board, _ := score.Read(ctx, e)
	var scores, named []string
	for _, s := range board.Agents {
		named = append(named, s.Agent)
	}
	for _, role := range agent.Roles() {
		if spec, err := e.Agents.Choose(role, ""); err == nil && !slices.Contains(named, spec.Name) {
			named = append(named, spec.Name)
		}
	}
	for _, name := range named {
		s := board.Of(name)
		text := fmt.Sprintf("%s: %d landed", name, s.GroupsLanded)
		if s.GroupsLanded > 0 {
			text += fmt.Sprintf(", %d first try", s.GroupsFirstTry)
		}
		scores = append(scores, text)
	}
	h.scores = cmp.Or(strings.Join(scores, " · "), "No agent is ready; /agents says why")
	return h
}
