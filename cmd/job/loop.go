package job

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// Loop sends a request to fresh agents, round after round. typed is the request as the command line gave it.
func Loop(ctx context.Context, e *ralph.Engine, request ralph.LoopRequest, typed string) (Summary, error) {
	var looped ralph.Looped
	err := e.CanBuild(ctx, agent.Bare, agent.Repair, agent.Resolve)
	if err == nil {
		looped, err = e.Loop(ctx, request)
	}
	s := Summary{Problems: looped.Problems, Tolerated: looped.Tolerated}
	if err := Conclude(ctx, e, &s, err); err != nil || looped.Branch == "" {
		return s, err
	}
	if s.Result == event.Complete {
		if looped.Landed > 0 {
			s.Next = keepDuo(e, shellquote.Join("git", "dex", "review", "--fix", looped.Branch))
		}
		return s, nil
	}
	resume := []string{"git", "dex", "loop", strconv.Itoa(looped.Left)}
	if checkedOut, _ := e.Repo.CurrentBranch(context.WithoutCancel(ctx)); request.Branch != "" || checkedOut != looped.Branch {
		resume = append(resume, "--branch", looped.Branch)
	}
	if len(s.Tolerated) > 0 || slices.ContainsFunc(s.Problems, func(p ralph.Problem) bool { return p.AtStart }) {
		resume = append(resume, "--allow-failing")
	}
	if e.Settings.Duo {
		resume = append(resume, "--duo")
	}
	if typed != "-" && strings.HasPrefix(typed, "-") {
		resume = append(resume, "--")
	}
	s.Next = shellquote.Join(append(resume, typed)...)
	return s, nil
}
