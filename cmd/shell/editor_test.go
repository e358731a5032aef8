package shell

import (
	"math/rand/v2"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func TestEditorKeepsItsCursorInItsBox(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var e editor
	for range 5000 {
		switch random.IntN(4) {
		case 0:
			e.insert([]string{"word ", "\r\n", "日本", "\t", "e\u0301", "\x1b[2J"}[random.IntN(6)])
		case 1:
			e.moveLine(2*random.IntN(2) - 1)
		default:
			e.press(tea.KeyPressMsg{Code: rune("abdefhjkuw"[random.IntN(10)]), Mod: []tea.KeyMod{tea.ModCtrl, tea.ModAlt}[random.IntN(2)]})
		}
		rows, x, y := e.layout(9, 3)
		if len(rows) > 3 || y >= len(rows) || x > ansi.StringWidth(rows[y]) || ansi.StringWidth(rows[y]) > 9 {
			t.Fatalf("%q at %d gives %q, with the cursor at %d,%d", e.String(), e.at, rows, x, y)
		}
	}
}
