package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph/agent"
)

// Draft is what an agent left in a workspace, now in the user's repository.
type Draft struct {
	// Base is the commit that the work builds on, and Tree the whole result.
	Base, Tree string
	// Commits are the agent's own, oldest first.
	Commits []gitx.Commit
	Changes []gitx.Change
	// Divisible says that the agent's commits are a plain chain from Base, each of which may land.
	Divisible bool
	Answer    agent.Answer
	Summary   agent.Summary
	// conflicted lists the paths that git still held to be unmerged.
	conflicted []string
}

// maxOwnCommits is how far back a chain of the agent's commits is followed.
const maxOwnCommits = 200

func (l *Lander) readDraft(ctx context.Context, snapshot, start, base string) (Draft, error) {
	repo := l.engine.Repo
	commit, err := repo.ReadCommit(snapshot)
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Base: base, Tree: commit.Tree}
	for len(commit.Parents) == 1 && len(draft.Commits) < maxOwnCommits {
		if draft.Divisible = commit.Parents[0] == base; draft.Divisible {
			break
		}
		if commit, err = repo.ReadCommit(commit.Parents[0]); err != nil {
			break // A shallow clone ends here.
		}
		draft.Commits = append(draft.Commits, commit)
	}
	slices.Reverse(draft.Commits)
	if !draft.Divisible {
		if err := l.restoreHistory(ctx, &draft, snapshot, start); err != nil {
			return Draft{}, err
		}
	}
	draft.Changes, err = repo.Changes(ctx, base, draft.Tree)
	return draft, err
}

// restoreHistory handles an agent that merged or rewound. Taking its tree as it is would undo the commits that it dropped.
func (l *Lander) restoreHistory(ctx context.Context, draft *Draft, snapshot, start string) error {
	repo := l.engine.Repo
	merged, err := repo.Merge(ctx, start, snapshot)
	if _, unrelated := errors.AsType[*gitx.Error](err); unrelated || err == nil && !merged.Clean {
		return fmt.Errorf("%w: it rewrote commits that were there before it started", errUnusable)
	} else if err != nil {
		return err
	}
	commits, err := repo.Log(ctx, gitx.LogRequest{Tip: snapshot, Not: []string{draft.Base}})
	if err != nil {
		return err
	}
	// An amended copy of the base has the base's message, which is not about this work.
	base, err := repo.ReadCommit(draft.Base)
	draft.Tree = merged.Tree
	draft.Commits = slices.DeleteFunc(commits, func(c gitx.Commit) bool { return c.ID == snapshot || c.Subject() == base.Subject() })
	return err
}

// Fold makes one commit of a draft, with the agent's messages and the job's trailers.
func (l *Lander) Fold(ctx context.Context, job *Job, draft Draft) (gitx.Commit, error) {
	var paragraphs []string
	var trailers []Trailer
	for _, commit := range draft.Commits {
		if body, own := SplitTrailers(agentMessage(commit.Message)); body != "" && !slices.Contains(paragraphs, body) {
			paragraphs, trailers = append(paragraphs, body), append(trailers, own...)
		}
	}
	trailers = slices.Concat(trailers, job.Trailers, []Trailer{{AgentTrailer, draft.Answer.Agent.String()}})
	if len(draft.Changes) == 0 {
		if draft.Summary.NoChange == "" {
			return gitx.Commit{}, ErrNothingChanged
		}
		trailers = append(trailers, Trailer{NoChangeTrailer, draft.Summary.NoChange})
	}
	message := cmp.Or(strings.Join(paragraphs, "\n\n"), agentMessage(oneLine(job.Title, 100)), "Untitled work")
	return l.engine.Repo.MakeCommit(ctx, gitx.CommitRequest{Tree: draft.Tree, Parents: []string{draft.Base}, Message: WithTrailers(message, trailers...)})
}
