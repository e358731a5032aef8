package ui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"git-dex/ralph/event"
)

func narrateTurn(turn *event.Turn) string {
	round, tasks := fmt.Sprintf("round %d of %d: %s", turn.Round, turn.Rounds, turn.Agent), Count(turn.Tasks, "task")
	switch turn.Move {
	case event.Opened:
		return turn.Agent + " opens the debate with a plan of " + tasks
	case event.Challenged:
		return round + " objects, and proposes a plan of " + tasks
	case event.Agreed:
		return round + " agrees"
	default:
		return "no agreement in " + Count(turn.Rounds, "round") + ": " + turn.Agent + " drew together a plan of " + tasks
	}
}

// critique quotes a debater, behind a margin that sets its words apart from git-dex's.
func critique(p *Page, text string) {
	p.Block("  │ ", Plain, ansi.Wrap(Safe(text), max(min(p.width(), 120)-5, 20), ""))
}
