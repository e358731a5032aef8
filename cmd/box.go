package cmd

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/place/box"
)

func (a *app) boxCommand() *cobra.Command {
	list := a.inRepository(func(ctx context.Context, e *ralph.Engine, names []string) error {
		return a.surveyBoxes(e, names, func(b *box.Box) ([]box.Listed, error) { return b.List(ctx) })
	})
	command := &cobra.Command{
		Use: "box", GroupID: setupGroup, Args: cobra.NoArgs, RunE: list,
		Short:   "List, check and prune the machines that --box uses",
		Long:    "A box is described by the settings dex.box.<name>.*. Without a name, each command takes all boxes.",
		Example: "  git config dex.box.farm.driver ssh\n  git config dex.box.farm.hosts 'build1 build2'\n  git dex box check farm",
	}
	var force bool
	prune := &cobra.Command{
		Use: "prune [NAME...]", Short: "Remove the machines of runs that have ended",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, names []string) error {
			return a.surveyBoxes(e, names, func(b *box.Box) ([]box.Listed, error) { return b.Prune(ctx, force) })
		}),
	}
	prune.Flags().BoolVar(&force, "force", false, "also remove those of other computers, whose runs may be live")
	command.AddCommand(
		&cobra.Command{Use: "list [NAME...]", Short: "List the boxes, and the machines that exist", RunE: list},
		&cobra.Command{Use: "check [NAME...]", Short: "Open a machine, set it up and look for git and the agents; exit 2 if a run would fail", RunE: a.inRepository(a.checkBoxes)},
		prune,
	)
	return command
}

// boxesNamed returns the settings of these boxes, or of all.
func boxesNamed(e *ralph.Engine, names []string) ([]config.Box, error) {
	if len(names) == 0 {
		names = e.Settings.BoxNames()
	}
	var boxes []config.Box
	for _, name := range names {
		settings, err := e.Settings.BoxNamed(name)
		if err != nil {
			return nil, err
		}
		boxes = append(boxes, settings)
	}
	return boxes, nil
}

func newBox(e *ralph.Engine, settings config.Box) (*box.Box, error) {
	stateHome, err := ralph.StateHome()
	if err != nil {
		return nil, err
	}
	return box.New(settings, box.Options{Env: e.Repo.Env, StateHome: stateHome, MaxTime: e.Settings.MaxTime})
}

type boxSurvey struct {
	Boxes    []string     `json:"boxes"`
	Machines []box.Listed `json:"machines"`
}

// surveyBoxes prints the machines that look finds. One engine's failure hides no other's machines.
func (a *app) surveyBoxes(e *ralph.Engine, names []string, look func(*box.Box) ([]box.Listed, error)) error {
	boxes, err := boxesNamed(e, names)
	if err != nil {
		return err
	}
	survey := boxSurvey{Boxes: []string{}, Machines: []box.Listed{}}
	var failures []error
	for _, settings := range boxes {
		var machines []box.Listed
		b, err := newBox(e, settings)
		if err == nil {
			machines, err = look(b)
		}
		if failures = append(failures, err); err == nil || len(machines) > 0 {
			survey.Boxes = append(survey.Boxes, settings.Name)
		}
		for _, machine := range machines {
			// Two boxes may use one engine.
			if !slices.ContainsFunc(survey.Machines, func(seen box.Listed) bool { return seen.ID == machine.ID }) {
				survey.Machines = append(survey.Machines, machine)
			}
		}
	}
	if err = errors.Join(failures...); err == nil || len(survey.Boxes) > 0 {
		ui.Print(a.console, survey, printBoxSurvey)
	}
	return err
}

func printBoxSurvey(p *ui.Page, survey boxSurvey) {
	if len(survey.Boxes) == 0 {
		p.Linef("No box is described; `git dex box -h` shows how.")
		return
	}
	uses := map[box.Use]ui.Styled{
		box.Live: p.Paint(ui.Green, "in use"), box.Abandoned: p.Paint(ui.Yellow, "its run has ended"), box.Elsewhere: p.Paint(ui.Plain, "another computer's"),
	}
	var rows [][]ui.Styled
	abandoned := false
	for _, name := range survey.Boxes {
		before := len(rows)
		for _, machine := range survey.Machines {
			if machine.Box != name {
				continue
			}
			row := []ui.Styled{p.Paint(ui.Bold, name), p.Paint(ui.Plain, machine.ID), uses[machine.Use]}
			if machine.Removed {
				row[2] = p.Paint(ui.Plain, "removed")
			} else if !machine.Created.IsZero() {
				row = append(row, p.Paint(ui.Dim, "since "+machine.Created.Local().Format(time.DateTime)))
			}
			rows, abandoned = append(rows, row), abandoned || machine.Use == box.Abandoned && !machine.Removed
		}
		if len(rows) == before {
			rows = append(rows, []ui.Styled{p.Paint(ui.Bold, name), p.Paint(ui.Dim, "no machines are open")})
		}
	}
	if p.Table("", rows); abandoned {
		p.Next("git dex box prune")
	}
}
