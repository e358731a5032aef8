package job

import (
	"context"
	"strconv"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
)

// Loop sends a request to fresh agents, round after round.
func Loop(ctx context.Context, e *ralph.Engine, request ralph.LoopRequest) (Summary, error) {
	var looped ralph.Looped
	err := e.CanBuild(ctx, agent.Bare, agent.Repair, agent.Resolve)
	if err == nil {
		looped, err = e.Loop(ctx, request)
	}
	s := Summary{Problems: looped.Problems, Tolerated: looped.Tolerated}
	if err := Conclude(e, &s, err); err != nil || looped.Branch == "" {
		return s, err
	}
	if s.Result == event.Complete {
		if looped.Landed > 0 {
			s.Next = gitx.Quote("git", "dex", "review", "--fix", looped.Branch)
		}
		return s, nil
	}
	var flags []string
	if checkedOut, _ := e.Repo.CurrentBranch(context.WithoutCancel(ctx)); request.Branch != "" || checkedOut != looped.Branch {
		flags = append(flags, "--branch", looped.Branch)
	}
	if s.failedAtStart() {
		flags = append(flags, "--allow-failing")
	}
	s.Next = loopCommand(looped.Left, request.Typed, flags...)
	return s, nil
}

func loopCommand(rounds int, typed string, flags ...string) string {
	words := append([]string{"git", "dex", "loop", strconv.Itoa(rounds)}, flags...)
	if typed != "-" && strings.HasPrefix(typed, "-") {
		words = append(words, "--")
	}
	return gitx.Quote(append(words, typed)...)
}
