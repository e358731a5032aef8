package ralph

import (
	"encoding/json"

	"git-dex/gitx"
)

// roundsMemo holds a branch's UnfinishedLoop.
const roundsMemo memoKind = "rounds"

// UnfinishedLoop is a loop that stopped with rounds left.
type UnfinishedLoop struct {
	// Request is as it was typed, so "-" stands for standard input.
	Request string `json:"request"`
	Left    int    `json:"roundsLeft"`
	// Tip is where the branch stood then.
	Tip string `json:"tip"`
}

// noteRoundsLeft comes before each round, so that a killed loop is known too.
func (l *loop) noteRoundsLeft(left int) error {
	tip, err := l.lander.Tip()
	if err != nil {
		return err
	}
	text, err := json.Marshal(UnfinishedLoop{Request: l.Typed, Left: left, Tip: tip})
	if err != nil {
		return err
	}
	return l.engine.setMemo(roundsMemo, l.lander.branch, string(text))
}

// UnfinishedLoop returns nil if the branch has none, or has moved on without it.
func (e *Engine) UnfinishedLoop(branch string) *UnfinishedLoop {
	var stopped UnfinishedLoop
	if json.Unmarshal([]byte(e.memo(roundsMemo, branch)), &stopped) != nil {
		return nil
	}
	if tip, _ := e.Repo.Resolve(gitx.BranchRef(branch)); tip != stopped.Tip {
		return nil
	}
	return &stopped
}
