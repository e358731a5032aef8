package ralph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/agent"
	"git-dex/ralph/workspace"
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
}

// Edit is one writing call.
type Edit struct {
	// Start is checked out; the result is measured against Base, which is Start or its parent.
	Start, Base string
	// Call calls the agent.
	Call func(w *workspace.Workspace) (agent.Answer, error)
	// Keep turns the result into the commit to pin, or refuses it.
	Keep func(ctx context.Context, draft Draft) (gitx.Commit, error)
}

var (
	// ErrNothingChanged means that an agent's result equals what it started from.
	ErrNothingChanged = errors.New("the agent changed nothing")
	errUnusable       = errors.New("the agent's work cannot be used")
)

// Edit has an agent work in a workspace, and pins the result before anything else happens to it.
func (l *Lander) Edit(ctx context.Context, job *Job, edit Edit) (gitx.Commit, error) {
	w, err := l.builder(ctx, edit.Start)
	if err != nil {
		return gitx.Commit{}, err
	}
	defer w.Release()
	if err := w.Begin(workspace.Unfinished{Start: edit.Start, Ref: job.Shelf.Unfinished()}); err != nil {
		return gitx.Commit{}, err
	}
	answer, err := edit.Call(w)
	job.Usage = job.Usage.Plus(answer.Usage)
	var work gitx.Commit
	if err == nil {
		// The call is paid for, so not even Ctrl-C stops this.
		work, err = l.pin(context.WithoutCancel(ctx), job, w, edit, answer)
	}
	if err == nil {
		return work, w.End()
	}
	if ctx.Err() == nil { // Otherwise the next run saves it.
		if saveErr := w.Save(ctx); saveErr != nil {
			l.engine.Emit.Warnf("Unfinished work stays in %s until the next run: %v", w.Dir(), saveErr)
		}
	}
	return work, err
}

// builder returns a workspace that is set up, if it can be.
func (l *Lander) builder(ctx context.Context, commit string) (*workspace.Workspace, error) {
	w, err := l.engine.pool.Acquire(ctx, workspace.Checkout{Commit: commit, Branch: l.branch, Builds: true})
	if err != nil {
		return nil, err
	}
	err = w.SetUp(ctx)
	if _, failed := errors.AsType[*workspace.SetupError](err); failed {
		// Either the starting commit fails too, which stops the run, or mending this is the agent's job.
		err = l.baseline.wait(ctx)
	}
	if err != nil {
		w.Release()
		return nil, err
	}
	return w, nil
}

func (l *Lander) pin(ctx context.Context, job *Job, w *workspace.Workspace, edit Edit, answer agent.Answer) (gitx.Commit, error) {
	summary := agent.ReadSummary(answer.Text)
	if summary.Blocked != "" {
		return gitx.Commit{}, &BlockedError{oneLine(summary.Blocked, 1000)}
	}
	draft, err := l.collect(ctx, job, w, edit.Start, edit.Base)
	if err != nil {
		return gitx.Commit{}, err
	}
	draft.Answer, draft.Summary = answer, summary
	work, err := edit.Keep(ctx, draft)
	if err != nil {
		return work, err
	}
	return work, l.engine.Repo.SetRef(ctx, job.Shelf.Finished(), work.ID)
}

// collect reads a workspace's result, less the changes that may never land.
func (l *Lander) collect(ctx context.Context, job *Job, w *workspace.Workspace, start, base string) (Draft, error) {
	var dropped []string
	for range 2 {
		snapshot, err := w.Git().Snapshot(ctx, base, dropped)
		if _, refused := errors.AsType[*gitx.Error](err); refused && !isDiskFull(err) {
			return Draft{}, fmt.Errorf("%w: it left files that git cannot commit (%s)", errUnusable, oneLine(err.Error(), 300))
		} else if err != nil {
			return Draft{}, err
		}
		if len(snapshot.DirtySubmodules) > 0 {
			return Draft{}, fmt.Errorf("%w: it edited files in the submodule %s, which a commit here cannot carry", errUnusable, snapshot.DirtySubmodules[0])
		}
		draft, err := l.readDraft(ctx, snapshot.Commit, start, base)
		if err != nil {
			return Draft{}, err
		}
		if forbidden := distinct(forbiddenPaths(job, w, draft.Changes), l.strayPrograms(draft)); len(forbidden) > 0 {
			dropped = forbidden
			continue
		}
		if len(dropped) > 0 {
			l.engine.Emit.Warnf("Dropped an agent's changes to %s, which never land", oneLine(strings.Join(dropped, ", "), 200))
			draft.Divisible = false
		}
		return draft, l.importSteps(ctx, job, w, &draft)
	}
	return Draft{}, fmt.Errorf("%w: its changes to %s could not be dropped", errUnusable, dropped[0])
}

// importSteps brings in the LFS content of the result, and of the commits that may land before it.
func (l *Lander) importSteps(ctx context.Context, job *Job, w *workspace.Workspace, draft *Draft) error {
	changes := draft.Changes
	for _, commit := range draft.Commits {
		if !draft.Divisible || commit.Tree == draft.Tree {
			continue
		}
		step, err := l.engine.Repo.Changes(ctx, draft.Base, commit.Tree)
		if err != nil {
			return err
		}
		draft.Divisible = len(forbiddenPaths(job, w, step)) == 0
		changes = slices.Concat(changes, step)
	}
	return w.Git().ImportLFS(ctx, changes)
}

func forbiddenPaths(job *Job, w *workspace.Workspace, changes []gitx.Change) []string {
	var paths []string
	for _, change := range changes {
		path := change.New.Path
		top, _, _ := strings.Cut(path, "/")
		if strings.EqualFold(top, config.Dir) || path == workspace.IncludeFile || slices.Contains(job.Frozen, path) || !change.Old.Exists() && w.IsForeign(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// programMagic starts the executables of Linux, macOS and Windows.
var programMagic = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00"}

// strayPrograms lists new compiled programs that the agent did not commit, such as the one that `go build` leaves.
func (l *Lander) strayPrograms(draft Draft) []string {
	repo := l.engine.Repo
	var paths []string
	for _, change := range draft.Changes {
		file := change.New
		if change.Old.Exists() || file.Mode != "100755" {
			continue
		}
		committed := slices.ContainsFunc(draft.Commits, func(commit gitx.Commit) bool {
			_, err := repo.Stat(commit.Tree + ":" + file.Path)
			return err == nil
		})
		if start, _ := repo.Read(file.Blob, 4); !committed && slices.Contains(programMagic, string(start.Content)) {
			paths = append(paths, file.Path)
		}
	}
	return paths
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
