package agent

import (
	"context"

	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// Equipment is a further tool that every call is given, such as a browser.
type Equipment interface {
	// Briefing is added to the role's prompt.
	Briefing(role Role) string
	// Run stands in for the site's Run, and has the tool ready for as long as the agent's command lasts.
	Run(ctx context.Context, site Site, call event.Call, command place.Command) (int, error)
}

// equipped is a site whose commands have the equipment.
type equipped struct {
	Site
	equipment Equipment
	call      event.Call
}

func (e equipped) Run(ctx context.Context, command place.Command) (int, error) {
	return e.equipment.Run(ctx, e.Site, e.call, command)
}
