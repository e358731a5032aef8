package ralph

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/plan"
)

// Choice is a plan that a command named. One from a file may not be on the ledger yet.
type Choice struct {
	*Stored
	// read is set if the plan's file was read, and unrecorded if that is new or has been edited.
	read, unrecorded bool
}

// ChoosePlan finds the plan that an argument names: a file, a plan's name, or "" for the current plan. It writes nothing.
func (e *Engine) ChoosePlan(ctx context.Context, argument string) (Choice, error) {
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return e.readPlanFile(ctx, argument, nil)
	}
	stored, err := e.LoadPlan(strings.TrimPrefix(argument, planBranch("")))
	if argument == "" {
		stored, err = e.CurrentPlan(ctx)
	} else if errors.Is(err, ErrNoPlan) {
		return Choice{}, gitx.Usagef("there is %w and no file named %q; `git dex status` lists the latest plans", err, argument)
	}
	if err != nil {
		return Choice{}, err
	}
	// A plan that came from elsewhere does not get to name a file here.
	if stored.Approved && e.memo(sourceMemo, stored.Name) == stored.Source && stored.Source != "" {
		if info, err := os.Stat(e.sourcePath(stored.Source)); err == nil && info.Mode().IsRegular() {
			return e.readPlanFile(ctx, e.sourcePath(stored.Source), stored)
		}
	}
	return Choice{Stored: stored}, nil
}

func (e *Engine) sourcePath(source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(e.Repo.Root, source)
}

// sourceName is the path relative to the checkout if it is inside, and absolute otherwise.
func (e *Engine) sourceName(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if relative, err := filepath.Rel(e.Repo.Root, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// readPlanFile reads a plan's file, as a revision of the plan that it was before, if any. That is looked for unless given.
func (e *Engine) readPlanFile(ctx context.Context, path string, before *Stored) (Choice, error) {
	file, err := os.Open(path)
	if err != nil {
		return Choice{}, gitx.Usagef("cannot read the plan: %w", err)
	}
	defer file.Close()
	text, err := config.ReadText(file, path)
	if err != nil {
		return Choice{}, err
	}
	parsed, err := plan.Parse([]byte(text))
	if err != nil {
		return Choice{}, gitx.Usagef("%s: %w", path, err)
	}
	stored, source := &Stored{Plan: parsed, Text: text, Approved: true}, e.sourceName(path)
	named := before != nil
	if !named {
		// Whoever gives a file to run chooses its agents, as they do its checks.
		for _, group := range parsed.Groups {
			if group.Agent != "" {
				e.Agents.Allow(group.Agent)
			}
		}
		if before, err = e.FindPlan(func(origin Origin) bool { return origin.Source == source }); err != nil && !errors.Is(err, ErrNoPlan) {
			return Choice{}, err
		}
		if before != nil && before.Source != source {
			before = nil
		}
	}
	switch {
	case before != nil && before.Approved && e.differsOnlyByOurTicks(before, stored):
		return Choice{Stored: before, read: true}, nil
	case before != nil && isRevisionOf(before.Plan, parsed):
		stored.Origin, stored.record, stored.earlier = before.Origin, before.record, append(slices.Clone(before.earlier), before.record)
		return Choice{stored, true, true}, nil
	case named:
		return Choice{Stored: before}, nil // The file now holds another plan.
	}
	name, err := e.freeName(nameForFile(source, parsed))
	if err != nil {
		return Choice{}, err
	}
	stored.Origin, err = e.newOrigin(ctx, name)
	stored.Source = source
	return Choice{stored, true, true}, err
}

// nameForFile prefers the plan's title, unless that is only a word such as "Implementation Plan".
func nameForFile(source string, parsed *plan.Plan) string {
	generic := func(text string) bool {
		return slices.Contains([]string{"", "plan", "tasks", "todo", "prd", "fix-plan", "implementation-plan", "task-list"}, plan.Slug(text))
	}
	stem := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	for _, name := range []string{parsed.Title, stem, filepath.Base(filepath.Dir(source))} {
		if !generic(name) {
			return name
		}
	}
	return cmp.Or(stem, "plan")
}

// isRevisionOf tells an edited plan from a new one in the same file.
func isRevisionOf(before, after *plan.Plan) bool {
	titles := map[string]bool{}
	for _, group := range before.Groups {
		titles[group.Title] = true
	}
	return before.Title == after.Title || slices.ContainsFunc(after.Groups, func(group plan.Group) bool { return titles[group.Title] })
}

// differsOnlyByOurTicks reports whether the file is the stored text plus the ticks of groups that landed.
// Those ticks are no revision: if they were, dropping a group's commit could not reopen it.
func (e *Engine) differsOnlyByOurTicks(before, after *Stored) bool {
	view, err := e.Ledger.View()
	if err != nil {
		return false
	}
	attempted, _ := view.List(outcomesDir(before.Name))
	// A run that is killed just after a landing leaves the commit, its work on the shelf, and no outcome.
	onHead := sync.OnceValue(func() map[string]string {
		head, _ := e.Repo.Head()
		progress, _ := e.progress(e.lifetime, before, head)
		return progress.done
	})
	landed := func(group plan.Group) bool {
		return slices.Contains(attempted, group.Key) && e.everLanded(view, before.Name, group.Key) ||
			e.keptAt(groupShelf(before.Name, group)) != "" && onHead()[group.ID] != ""
	}
	text := []byte(before.Text)
	for _, group := range after.Groups {
		if group.Ticked && landed(group) {
			if text, err = plan.Tick(text, group.Key); err != nil {
				return false
			}
		}
	}
	return strings.TrimSpace(string(text)) == strings.TrimSpace(after.Text)
}

// record puts a plan from a file on the ledger. Naming the file was the approval.
func (e *Engine) record(ctx context.Context, choice Choice) error {
	if choice.read {
		if err := e.setMemo(sourceMemo, choice.Name, choice.Source); err != nil {
			return err
		}
	}
	if !choice.unrecorded {
		return nil
	}
	return e.accept(ctx, choice.Stored, revisionRecords(choice.Stored)...)
}
