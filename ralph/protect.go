package ralph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/prompt"
)

// Protected returns those of the files that dex.protect covers.
func (e *Engine) Protected(files ...gitx.Version) []string {
	// The lists are matched apart, so that a personal ! lifts nothing of the team's.
	team, own := e.Settings.TeamProtect.Matcher(), e.Settings.Protect.Matcher()
	var paths []string
	for _, file := range files {
		if mayBeDir := file.Mode == gitx.ModeLink || file.Mode == gitx.ModeSubmodule; team(file.Path, mayBeDir) || own(file.Path, mayBeDir) {
			paths = append(paths, file.Path)
		}
	}
	return slices.Compact(paths)
}

// Trespass rejects a tree in which an agent changed a protected path. What the job was given is a person's work.
func (l *Lander) Trespass(ctx context.Context, job *Job, parent, tree string) (*Rejection, error) {
	e := l.engine
	if len(e.Settings.AllProtect()) == 0 {
		return nil, nil
	}
	changes, err := e.Repo.Changes(ctx, cmp.Or(job.Given, parent), tree)
	var files []gitx.Version
	for _, change := range changes {
		files = append(files, change.Old, change.New)
	}
	paths := e.Protected(files...)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	var commands strings.Builder
	for _, path := range paths {
		fmt.Fprintln(&commands, gitx.Quote("git", "restore", "--source="+cmp.Or(job.Given, parent), "--staged", "--worktree", "--", ":(literal)"+path))
	}
	rejection := &Rejection{
		Reason: "the commit touches " + oneLine(strings.Join(paths, ", "), 200) + ", which dex.protect keeps for people",
		Output: "Only a person may change these paths. To put them back in the commit's workspace:\n" + prompt.Clip(commands.String(), 8<<10),
	}
	e.Emit.Warnf("%s: %v", oneLine(job.Title, 60), rejection)
	return rejection, nil
}

// guard is Trespass for a commit, with the rejection as its error.
func (l *Lander) guard(ctx context.Context, job *Job, work gitx.Commit) error {
	rejection, err := l.Trespass(ctx, job, work.Parents[0], work.Tree)
	if rejection != nil {
		return rejection
	}
	return err
}

// mayAdvance has the last word before a commit lands. A rebase follows renames, so it can carry a change into a protected path.
func (l *Lander) mayAdvance(ctx context.Context, job *Job, work gitx.Commit, entry *queued) error {
	if err := l.engine.VerifyRules(ctx, entry.commit.ID); err != nil || entry.onto == work.Parents[0] {
		return err
	}
	rejection, err := l.Trespass(ctx, job, entry.onto, entry.tree)
	if rejection != nil {
		return &failedChecks{rejection, entry.tree, entry.onto}
	}
	return err
}

// MendTrespass has an agent take its changes to protected paths out of work that lands by no queue.
func (l *Lander) MendTrespass(ctx context.Context, job *Job, work gitx.Commit) (gitx.Commit, error) {
	for repairs := 0; ; repairs++ {
		rejection, err := l.Trespass(ctx, job, work.Parents[0], work.Tree)
		if rejection == nil {
			return work, err
		} else if repairs >= l.engine.Settings.MaxFixes {
			return work, rejection
		}
		if work, err = l.Repair(ctx, job, work, rejection); err != nil {
			return work, err
		}
	}
}
