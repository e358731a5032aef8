package main

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// interrupt measures how long Ctrl-C takes to end a run of six agents.
func interrupt(l *lab) []row {
	// A shell around the agent would take the signal, and its end would end the call.
	must(l.Git(l.Home, "config", "--global", "dex.agent.scripted.command", "exec scripted-agent"))
	measure := func(work, trap string) row {
		l.behave(`think() { ` + trap + `touch "$LOG/$name.busy"; sleep 60; }`)
		var times []time.Duration
		for range 3 {
			times = append(times, timeToStop(l, 6))
		}
		return row{work: work, got: elapsed(slices.Max(times)), target: elapsed(2 * time.Second)}
	}
	return []row{
		measure("Ctrl-C with six agents at work", ""),
		measure("The same with agents that ignore signals", "trap '' INT TERM HUP; "),
	}
}

func timeToStop(l *lab, agents int) time.Duration {
	cmd := l.Command(l.newRepo(smallRepo), "git-dex", "run", "--jobs", "100", l.newPlan(layers(agents)))
	check(cmd.Start())
	var busy []string
	for deadline := time.Now().Add(time.Minute); len(busy) < agents && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		busy = must(filepath.Glob(filepath.Join(l.log, "*.busy")))
	}
	start := time.Now()
	check(cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	took := time.Since(start)
	expect("agents at work", len(busy), agents)
	expect("the exit code", cmd.ProcessState.ExitCode(), 130)
	for _, file := range busy {
		check(os.Remove(file))
	}
	return took
}
