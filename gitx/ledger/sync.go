package ledger

import (
	"context"
	"errors"
	"fmt"

	"git-dex/gitx"
)

// Synced is what a sync did.
type Synced struct {
	Remote string `json:"remote"`
	// Tip is the ledger's commit; it is empty if neither side has a ledger.
	Tip string `json:"tip"`
	// Received and Sent count the records that one side lacked.
	Received int `json:"received"`
	Sent     int `json:"sent"`
	// Restored lists the records that one side had rewritten.
	Restored []string `json:"restored,omitempty"`
	// Arrived holds the paths of the records that were received.
	Arrived []string `json:"-"`
}

// Sync makes this ledger and a remote's the union of both. It never forces a push.
// What was received is kept even if nothing can be sent.
func (l *Ledger) Sync(ctx context.Context, remote string) (Synced, error) {
	synced := Synced{Remote: remote}
	if _, err := l.View(); err != nil {
		return synced, err
	}
	var refusal error
	var refusedAt string
	for attempt := range maxAttempts {
		theirs, err := l.fetch(ctx, remote)
		if err != nil {
			return synced, err
		}
		// Servers word a lost race in many ways, so the sign of one is that the remote has moved.
		if refusal != nil && theirs.tip == refusedAt {
			return synced, fmt.Errorf("the ledger here has all that %s has, but pushing to it failed; "+
				"get leave to push %s, or name another remote: %w", remote, Ref, refusal)
		}
		unsent, err := l.merge(ctx, theirs, &synced)
		if err != nil || synced.Tip == theirs.tip {
			return synced, err
		}
		if refusal = l.repo.Push(ctx, gitx.PushRequest{Remote: remote, Commit: synced.Tip, Ref: Ref}); refusal == nil {
			synced.Sent = unsent
			return synced, nil
		}
		refusedAt = theirs.tip
		pause(attempt)
	}
	return synced, fmt.Errorf("other clones kept pushing to the ledger of %s; run `git dex sync %s` again", remote, remote)
}

// fetch copies a remote's ledger to a ref of its own, which nothing but a sync reads.
func (l *Ledger) fetch(ctx context.Context, remote string) (*View, error) {
	into := "refs/dex/remotes/" + remote + "/ledger"
	_, err := l.repo.Fetch(ctx, gitx.FetchRequest{Remote: remote, Ref: Ref, Into: into, Whole: true})
	if errors.Is(err, gitx.ErrNotFound) {
		return &View{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot fetch the ledger from %s; run `git dex sync %s` again when it can be reached: %w", remote, remote, err)
	}
	return l.viewAt(into)
}

// merge takes in another ledger, while other processes may append. It returns how many records the other lacks.
func (l *Ledger) merge(ctx context.Context, theirs *View, synced *Synced) (int, error) {
	for attempt := range maxAttempts {
		ours, err := l.View()
		if err != nil {
			return 0, err
		}
		u, err := l.unite(ctx, ours, theirs)
		if err != nil {
			return 0, err
		}
		if err := l.commit(ctx, u, "Merge the ledger of "+synced.Remote); errors.Is(err, gitx.ErrMoved) {
			pause(attempt)
			continue
		} else if err != nil {
			return 0, fmt.Errorf("write to the ledger: %w", err)
		}
		for _, record := range u.take {
			if record.Path != formatFile {
				synced.Arrived = append(synced.Arrived, record.Path)
			}
		}
		synced.Received, synced.Restored = len(synced.Arrived), append(synced.Restored, u.rewritten...)
		now, err := l.View()
		if err != nil {
			return 0, err
		}
		synced.Tip = now.tip
		return u.give, nil
	}
	return 0, errBusy
}

// commit moves the ledger to the union, with a merge commit only if neither side's tip will do.
func (l *Ledger) commit(ctx context.Context, u union, message string) error {
	if u.theirs == "" || u.ours == u.theirs {
		return nil
	}
	var base string
	if u.ours != "" {
		var err error
		if base, err = l.repo.MergeBase(ctx, u.ours, u.theirs); err != nil {
			return err
		}
	}
	switch {
	case base == u.theirs && len(u.take) == 0:
		return nil
	case base == u.ours && u.give == 0:
		return l.repo.SwapRef(ctx, Ref, u.ours, u.theirs, message)
	}
	merge := gitx.Addition{Merge: u.theirs, Message: stamped(message), Stored: u.take}
	return l.repo.Append(ctx, gitx.AppendRequest{Ref: Ref, Parent: u.ours, Author: l.author(), Commits: []gitx.Addition{merge}})
}
