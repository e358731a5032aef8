package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/agent"
	"git-dex/ralph/workspace"
	"git-dex/review"
)

// examination looks at one thing. An error that is advice stops nothing, and a feature that is not in use has no detail.
type examination struct {
	name string
	look func(context.Context, *ralph.Engine) (string, error)
}

type advice struct{ error }

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", GroupID: setupGroup, Args: cobra.NoArgs,
		Short: "Check that everything a run needs is in place",
		Long:  "It calls no agent, so it cannot tell whether one is logged in. It exits 2 if a run would not start.",
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			var diagnoses []ui.Diagnosis
			for _, examined := range examinations() {
				detail, err := examined.look(ctx, e)
				if detail == "" && err == nil {
					continue
				}
				diagnosis := diagnose(examined.name, detail, err)
				if diagnosis.Level == ui.Broken {
					a.result = ui.Invalid
				}
				diagnoses = append(diagnoses, diagnosis)
			}
			ui.Print(a.console, diagnoses, ui.Diagnoses)
			return nil
		}),
	}
	addSandboxFlag(command)
	addBoxFlag(command)
	return command
}

func diagnose(name, detail string, err error) ui.Diagnosis {
	if _, isAdvice := errors.AsType[advice](err); isAdvice {
		return ui.Diagnosis{Name: name, Level: ui.Doubtful, Detail: err.Error()}
	} else if err != nil {
		return ui.Diagnosis{Name: name, Level: ui.Broken, Detail: err.Error()}
	}
	return ui.Diagnosis{Name: name, Level: ui.Fine, Detail: detail}
}

func examinations() []examination {
	return []examination{
		{"git", func(ctx context.Context, e *ralph.Engine) (string, error) { return e.Repo.Version(ctx) }},
		{"identity", func(ctx context.Context, e *ralph.Engine) (string, error) {
			return "git knows who commits", e.Repo.CheckIdentity(ctx)
		}},
		{"agent", examineAgents},
		{"sandbox", examineSandbox},
		{"checks", examineChecks},
		{"workspaces", func(ctx context.Context, e *ralph.Engine) (string, error) {
			if hint := workspace.IncludeHint(ctx, e.Repo); hint != "" {
				return "", advice{errors.New(hint)}
			}
			return "kept in " + e.StateDir, nil
		}},
		{"browser", examineBrowser},
		{"rules", examineRules},
		{"review", examineReview},
		{"push hook", examineHook},
		{"ledger", func(_ context.Context, e *ralph.Engine) (string, error) {
			names, err := e.PlanNames()
			return "readable, with " + ui.Count(len(names), "plan"), err
		}},
	}
}

func examineAgents(_ context.Context, e *ralph.Engine) (string, error) {
	usual, err := e.Agents.Choose(agent.Task, "")
	chosen := []string{usual.String()}
	for _, role := range agent.Roles() {
		if err != nil {
			break
		}
		var spec agent.Spec
		if spec, err = e.Agents.Choose(role, ""); spec != usual {
			chosen = append(chosen, fmt.Sprintf("%s for %s", spec, role))
		}
	}
	return strings.Join(chosen, "; "), err
}

func examineSandbox(ctx context.Context, e *ralph.Engine) (string, error) {
	if name := e.Settings.Box; name != "" {
		detail, err := examineBox(ctx, e, *e.Settings.Boxes[name])
		return "the box " + name + ": " + detail, err
	}
	local, err := e.Sandbox()
	if err != nil {
		return "", err
	}
	if !local.Confined() {
		return "", advice{errors.New(local.Describe())}
	}
	return local.Describe(), nil
}

func examineChecks(_ context.Context, e *ralph.Engine) (string, error) {
	head, err := e.Repo.Head()
	if err != nil {
		return "", err
	}
	checks, err := e.SharedChecks(head, nil)
	if err == nil && len(checks) == 0 {
		err = advice{errors.New("none, so nothing tests the commits; name one with `git config dex.check \"make test\"`")}
	}
	detail := strings.Join(checks, "; ")
	if profile, _ := e.Detector.Detect(head); len(profile.Setup) > 0 {
		detail += " (after " + strings.Join(profile.Setup, "; ") + ")"
	}
	return detail, err
}

func examineBrowser(_ context.Context, e *ralph.Engine) (string, error) {
	if !e.Settings.Browser.On {
		return "", nil
	}
	return "every agent call gets one", e.NeedBrowser()
}

func examineRules(ctx context.Context, e *ralph.Engine) (string, error) {
	report, err := inspectRules(ctx, e, "")
	switch {
	case err != nil:
		return "", err
	case report.Mismatch != nil:
		return "", report.Mismatch
	case report.Elsewhere != nil:
		return "", advice{errors.New(otherSeal(report.Elsewhere))}
	case report.Seal != nil:
		return "as sealed " + sealedBy(report.Seal), nil
	case e.Prompts.Rules != "":
		return "not sealed; `git dex rules seal` stops runs when they change", nil
	}
	return "", nil
}

func examineReview(ctx context.Context, e *ralph.Engine) (string, error) {
	reviewers, err := review.Reviewers(e, nil)
	if err != nil {
		return "", err
	}
	base, err := review.BaseRef(ctx, e)
	if err == nil && base == "" {
		err = advice{errors.New("no default branch was found; set one with `git config dex.baseRef BRANCH`")}
	}
	return fmt.Sprintf("%s against %s; %s findings block", ui.Count(len(reviewers), "reviewer"), gitx.ShortRef(base), e.Settings.FailOn), err
}
