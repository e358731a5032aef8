package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"git-dex/cmd/rig"
)

//go:embed agent.sh
var agentScript string

// behave redefines shell functions of agent.sh, for example `think() { sleep 2; }`.
func (l *lab) behave(functions string) { check(rig.Files{"behaviour.sh": functions}.Write(l.log)) }

// call is one agent call, by the agent's own clock.
type call struct {
	// name is like "task-1" or "review-quality".
	name        string
	start, end  time.Time
	promptBytes int64
}

// takeCalls returns the calls since it was last used, in the order in which they ended.
func (l *lab) takeCalls() []call {
	path := filepath.Join(l.log, "calls")
	var calls []call
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		var c call
		var start, end int64
		must(fmt.Sscan(line, &c.name, &start, &end, &c.promptBytes))
		c.start, c.end = time.Unix(0, start), time.Unix(0, end)
		calls = append(calls, c)
	}
	check(os.Truncate(path, 0))
	return calls
}

func agentTime(calls []call) (total time.Duration) {
	for _, c := range calls {
		total += c.end.Sub(c.start)
	}
	return total
}

func promptBytes(calls []call) (total int64) {
	for _, c := range calls {
		total += c.promptBytes
	}
	return total
}
