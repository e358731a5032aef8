package ralph

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"git-dex/gitx"
	"git-dex/gitx/lazy"
	"git-dex/ralph/agent"
	"git-dex/ralph/prompt"
	"git-dex/ralph/workspace"
)

//go:embed prompts
var prompts embed.FS

// maxShownDiff is how much of a diff a prompt carries; the agent can read the rest with git.
const maxShownDiff = 60 << 10

type mendPrompt struct {
	Brief, Message, Diff string
	Checks               []string
	// For a repair.
	Rejection *Rejection
	// For a conflict.
	Paths  []string
	Landed string
}

func (l *Lander) mendPrompt(ctx context.Context, job *Job, work gitx.Commit) mendPrompt {
	return mendPrompt{
		Brief: job.Brief, Message: agentMessage(work.Message), Checks: distinct(l.shared, job.Checks),
		Diff: l.engine.Repo.DiffExcerpt(ctx, work.Parents[0], work.Tree, maxShownDiff),
	}
}

func (l *Lander) call(ctx context.Context, job *Job, w *workspace.Workspace, role agent.Role, text string) (agent.Answer, error) {
	wanted := job.Agent
	if role != agent.Task && l.engine.Settings.RoleAgents[string(role)] != "" {
		wanted = ""
	}
	answer, err := l.engine.Agents.Call(ctx, w, agent.Request{Role: role, Agent: wanted, Prompt: text, Plan: job.Plan, Task: job.Task})
	if role == agent.Task {
		job.Author = answer.Agent.String()
		job.Attempts++
	}
	return answer, err
}

// Repair has an agent mend rejected work, and returns the work as one commit again.
func (l *Lander) Repair(ctx context.Context, job *Job, work gitx.Commit, rejection *Rejection) (gitx.Commit, error) {
	values := l.mendPrompt(ctx, job, work)
	values.Rejection = rejection
	return l.Edit(ctx, job, Edit{
		Start: work.ID, Base: work.Parents[0],
		Call: func(w *workspace.Workspace) (agent.Answer, error) {
			job.Repairs++
			return l.call(ctx, job, w, agent.Repair, prompt.Render(l.engine.Prompts, prompts, agent.Repair, values))
		},
		Keep: func(ctx context.Context, draft Draft) (gitx.Commit, error) {
			message := work.Message
			if last := len(draft.Commits) - 1; rejection.AboutMessage && last >= 0 && agentMessage(draft.Commits[last].Message) != "" {
				message = WithTrailers(agentMessage(draft.Commits[last].Message), OwnTrailers(work.Message)...)
			}
			switch claimedNone := len(Trailers(message, NoChangeTrailer)) > 0; {
			case len(draft.Changes) == 0 && !claimedNone:
				// Undoing the work would pass any check. The work stays as it was, and fails again.
				return work, nil
			case len(draft.Changes) > 0 && claimedNone:
				message = WithTrailers(agentMessage(message), slices.DeleteFunc(OwnTrailers(message), func(t Trailer) bool { return t.Name == NoChangeTrailer })...)
			}
			if authors, mender := Trailers(message, AgentTrailer), draft.Answer.Agent.String(); len(authors) > 0 && !slices.Contains(authors, mender) && draft.Tree != work.Tree {
				message = WithTrailers(agentMessage(message), append(OwnTrailers(message), Trailer{AgentTrailer, mender})...)
			}
			return l.engine.Repo.MakeCommit(ctx, gitx.CommitRequest{Tree: draft.Tree, Parents: work.Parents, Message: message, Author: work.Author})
		},
	})
}

// Resolve has an agent settle the conflicts between the work and a commit, and returns the work on top of that commit.
func (l *Lander) Resolve(ctx context.Context, job *Job, work gitx.Commit, onto string) (gitx.Commit, error) {
	repo, values := l.engine.Repo, l.mendPrompt(ctx, job, work)
	theirs, err := repo.Log(ctx, gitx.LogRequest{Tip: onto, Not: work.Parents, Limit: "20"})
	if err != nil {
		return work, err
	}
	values.Landed = subjects(theirs)
	return l.Edit(ctx, job, Edit{
		Start: onto, Base: onto,
		Call: func(w *workspace.Workspace) (agent.Answer, error) {
			before, err := w.Git().Pick(ctx, work.ID)
			if err != nil {
				return agent.Answer{}, err
			}
			for _, file := range before {
				values.Paths = append(values.Paths, file.Path)
			}
			answer, err := l.call(ctx, job, w, agent.Resolve, prompt.Render(l.engine.Prompts, prompts, agent.Resolve, values))
			if err != nil || agent.ReadSummary(answer.Text).Blocked != "" {
				return answer, err
			}
			// A binary file, or one that a side deleted, has no markers to show that nobody looked at it.
			after, err := w.Git().Unmerged(ctx)
			if at := slices.IndexFunc(after, func(file gitx.Unmerged) bool { return slices.Contains(before, file) }); at >= 0 {
				err = fmt.Errorf("%w: %s is untouched", ErrUnresolved, after[at].Path)
			}
			return answer, err
		},
		Keep: func(ctx context.Context, draft Draft) (gitx.Commit, error) {
			if len(draft.Changes) == 0 && draft.Summary.NoChange == "" {
				return work, fmt.Errorf("%w: the resolver dropped the whole change", ErrUnresolved)
			}
			for _, change := range draft.Changes {
				if change.New.HasContent() && l.leavesMarkers(change, work) {
					return work, fmt.Errorf("%w: conflict markers are left in %s", ErrUnresolved, change.New.Path)
				}
			}
			message := work.Message
			if len(draft.Changes) == 0 {
				message = WithTrailers(agentMessage(message), append(OwnTrailers(message), Trailer{NoChangeTrailer, draft.Summary.NoChange})...)
			}
			return repo.MakeCommit(ctx, gitx.CommitRequest{Tree: draft.Tree, Parents: []string{onto}, Message: message, Author: work.Author})
		},
	})
}

var conflictMarker = lazy.Regexp(`(?m)^(?:(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7})\r?$`)

// leavesMarkers reports whether a resolved file has more markers of a kind than the two sides
// account for. Some files have such lines by right, such as the underline of a heading.
func (l *Lander) leavesMarkers(change gitx.Change, work gitx.Commit) bool {
	resolved := l.markers(change.New.Blob)
	if len(resolved) == 0 {
		return false
	}
	path := ":" + change.New.Path
	base, landed, own := l.markers(work.Parents[0]+path), l.markers(change.Old.Blob), l.markers(work.Tree+path)
	for kind, count := range resolved {
		if count > max(landed[kind], own[kind], landed[kind]+own[kind]-base[kind]) {
			return true
		}
	}
	return false
}

// markers counts a blob's lines that look like conflict markers, by their first character.
func (l *Lander) markers(blob string) map[byte]int {
	object, _ := l.engine.Repo.Read(blob, 32<<20)
	counts := map[byte]int{}
	for _, line := range conflictMarker().FindAll(object.Content, -1) {
		counts[line[0]]++
	}
	return counts
}

func subjects(commits []gitx.Commit) string {
	var lines []byte
	for _, commit := range commits {
		lines = fmt.Appendf(lines, "%s %s\n", gitx.ShortID(commit.ID), commit.Subject())
	}
	return string(lines)
}
