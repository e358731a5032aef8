package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

// latestCommits is how many commits the log shows of a branch that has none of its own.
const latestCommits = 20

// LogEntry is a commit with all that is on record about it.
type LogEntry struct {
	ID      string    `json:"id"`
	Subject string    `json:"subject"`
	Author  string    `json:"author"`
	Date    time.Time `json:"date"`
	ralph.Provenance
	Findings []review.Finding `json:"findings"`
}

// ReadLog lists commits as git log does. With no revision and a negative limit, it lists the current branch's own.
func ReadLog(ctx context.Context, e *ralph.Engine, revisions []string, limit int) ([]LogEntry, error) {
	from, tip := endsOf(revisions)
	// A branch with no base, or too large to review, still has a log.
	at, rangeErr := review.RangeOf(ctx, e, tip)
	if len(revisions) == 0 {
		if at.Head == "" || rangeErr != nil && e.Settings.BaseRef != "" {
			return nil, rangeErr
		}
		revisions = []string{at.Head}
		if limit < 0 && rangeErr == nil && at.Base != at.Head && at.Base != e.Repo.EmptyTree() {
			revisions = append(revisions, "^"+at.Base)
		} else if limit < 0 {
			limit = latestCommits
		}
	}
	commits, err := e.Repo.History(ctx, revisions, limit)
	if err != nil {
		return nil, err
	}
	var findings map[string][]review.Finding
	// Once a branch is merged, only the range says where it started.
	if at.Head != "" && from != "" && (rangeErr != nil || at.Base == at.Head) {
		rangeErr = at.StartAt(ctx, e, from)
	}
	if rangeErr == nil {
		stored, err := lastReview(ctx, e, at)
		if err != nil {
			return nil, err
		}
		if findings, err = review.ByCommit(ctx, e.Repo, at, stored.Findings); err != nil {
			return nil, err
		}
	}
	historian, err := e.NewHistorian(ctx)
	if err != nil {
		return nil, err
	}
	entries := make([]LogEntry, len(commits))
	for i, commit := range commits {
		provenance, err := historian.Trace(commit)
		if err != nil {
			return nil, err
		}
		entries[i] = LogEntry{commit.ID, commit.Subject(), commit.Author.Name, commit.Author.Time(), provenance, append([]review.Finding{}, findings[commit.ID]...)}
	}
	return entries, nil
}

// endsOf returns where the revisions start, if they say, and their first tip; "" is HEAD.
func endsOf(revisions []string) (from, tip string) {
	for _, revision := range slices.Backward(revisions) {
		if start, end, isRange := strings.Cut(revision, ".."); isRange {
			from, tip = cmp.Or(start, "HEAD"), strings.TrimPrefix(end, ".")
		} else if start, excludes := strings.CutPrefix(revision, "^"); excludes {
			from = start
		} else {
			tip = revision
		}
	}
	return from, tip
}

// lastReview has no Head if the range has no review, or is too large to have one.
func lastReview(ctx context.Context, e *ralph.Engine, at review.Range) (review.Stored, error) {
	stored, err := review.Last(ctx, e, at)
	if _, isUsage := errors.AsType[gitx.UsageError](err); isUsage {
		e.Emit.Warnf("Findings are left out: %v", err)
	} else if !errors.Is(err, review.ErrNotReviewed) {
		return stored, err
	}
	return review.Stored{}, nil
}
