package browser

import (
	_ "embed"
	"strings"
	"text/template"

	"git-dex/ralph/agent"
)

//go:embed briefing.md
var briefing string

// Briefing implements agent.Equipment.
func (b *Browser) Briefing(role agent.Role) string {
	liveView := b.settings.LiveView
	// What an agent gives as its reason goes on the ledger.
	if at, _ := firstSecret([]byte(liveView), b.secrets); at >= 0 {
		liveView = "the address that `git config dex.browserLiveView` prints"
	}
	var text strings.Builder
	_ = template.Must(template.New("").Parse(briefing)).Execute(&text, struct {
		Custom, CanBlock bool
		LiveView         string
		Most             int
	}{b.settings.Command != "", role.Writes() && role != agent.Fix, liveView, maxPerCall}) // The template is fixed.
	return text.String()
}
