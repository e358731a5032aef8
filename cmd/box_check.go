package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/agent"
)

func (a *app) checkBoxes(ctx context.Context, e *ralph.Engine, names []string) error {
	boxes, err := boxesNamed(e, names)
	if err != nil {
		return err
	}
	if len(boxes) == 0 {
		return gitx.Usagef("there is no box to check; `git dex box -h` shows how to describe one")
	}
	boxes = oneForEachHost(boxes)
	diagnoses := make([]ui.Diagnosis, len(boxes))
	var checking sync.WaitGroup
	for i, settings := range boxes {
		checking.Go(func() {
			detail, err := examineBox(ctx, e, settings)
			diagnoses[i] = diagnose(strings.Join(append([]string{settings.Name}, settings.Hosts...), " "), detail, err)
		})
	}
	if checking.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if slices.ContainsFunc(diagnoses, func(d ui.Diagnosis) bool { return d.Level == ui.Broken }) {
		a.result = ui.Invalid
	}
	ui.Print(a.console, diagnoses, ui.Diagnoses)
	return nil
}

// oneForEachHost splits boxes, since a run passes over a host that is down.
func oneForEachHost(boxes []config.Box) (split []config.Box) {
	for _, settings := range boxes {
		hosts := slices.Compact(slices.Sorted(slices.Values(settings.Hosts)))
		if len(hosts) == 0 {
			split = append(split, settings)
		}
		for _, host := range hosts {
			settings.Hosts = []string{host}
			split = append(split, settings)
		}
	}
	return split
}

func examineBox(ctx context.Context, e *ralph.Engine, settings config.Box) (string, error) {
	b, err := newBox(e, settings)
	if err != nil {
		return "", err
	}
	var clis []string
	for _, info := range agent.Installed(nil) {
		clis = append(clis, info.Name)
	}
	found, err := b.Examine(ctx, clis)
	if err = errors.Join(err, b.Close(ctx)); err != nil {
		return "", err
	}
	remedy := fmt.Sprintf("install it on the machine, or with dex.box.%s.setup", settings.Name)
	if found.GitFault != nil {
		return "", fmt.Errorf("%w\n%s", found.GitFault, remedy)
	}
	for _, spec := range append(slices.Sorted(maps.Values(e.Settings.RoleAgents)), e.Settings.CLI) {
		name := agent.NameOf(spec)
		if _, custom := e.Settings.AgentCommands[name]; !custom && slices.Contains(clis, name) && !slices.Contains(found.Programs, name) {
			return "", fmt.Errorf("%s is not on the PATH there\n%s", name, remedy)
		}
	}
	if e.Settings.CLI == "" && len(found.Programs) == 0 {
		return "", fmt.Errorf("no agent CLI is on the PATH there\n%s", remedy)
	}
	detail := fmt.Sprintf("%s, git %s, %s", found.System, found.Git, cmp.Or(strings.Join(found.Programs, ", "), "no built-in agent"))
	if unset := b.Unset(); len(unset) > 0 {
		return "", advice{fmt.Errorf("%s\nnot set here, so not forwarded: %s", detail, strings.Join(unset, ", "))}
	}
	return detail, nil
}
