package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
)

// Entry is one commit's worth of records.
type Entry struct {
	Message string
	Records []Record
}

// batch is the entries of several writers, who share one process and its result.
type batch struct {
	entries []Entry
	err     error
}

// Append adds records in one commit. It is not cancelled: they were paid for.
func (l *Ledger) Append(ctx context.Context, message string, records ...Record) error {
	return l.AppendAll(ctx, Entry{message, records})
}

// AppendAll is Append for each entry, in the time of one.
func (l *Ledger) AppendAll(ctx context.Context, entries ...Entry) error {
	for _, entry := range entries {
		for _, record := range entry.Records {
			if !validPath(record.Path) {
				return fmt.Errorf("%q cannot name a record on the ledger", record.Path)
			}
		}
	}
	l.mu.Lock()
	l.next = cmp.Or(l.next, &batch{})
	own := l.next
	own.entries = append(own.entries, entries...)
	l.mu.Unlock()

	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	unwritten := l.next == own
	if unwritten {
		l.next = nil
	}
	l.mu.Unlock()
	if unwritten {
		own.err = l.write(context.WithoutCancel(ctx), own.entries)
	}
	return own.err
}

func (l *Ledger) write(ctx context.Context, entries []Entry) error {
	for attempt := range maxAttempts {
		view, err := l.View()
		if err != nil {
			return err
		}
		request := gitx.AppendRequest{Ref: Ref, Parent: view.tip, Author: l.author()}
		for _, entry := range entries {
			request.Commits = append(request.Commits, gitx.Addition{Message: stamped(entry.Message), Files: entry.Records})
		}
		if first := &request.Commits[0]; view.tip == "" {
			first.Files = append(slices.Clone(first.Files), Text(formatFile, fmt.Sprint(formatVersion)))
		}
		if err := l.repo.Append(ctx, request); !errors.Is(err, gitx.ErrMoved) {
			if err != nil {
				return fmt.Errorf("write to the ledger: %w", err)
			}
			return nil
		}
		pause(attempt)
	}
	return errBusy
}

var errBusy = errors.New("other processes kept the ledger busy; try again")

// pause keeps writers that collided from doing so again.
func pause(attempt int) { time.Sleep(rand.N(time.Duration(attempt+1) * 10 * time.Millisecond)) }

// author needs no identity, since a review in CI has none.
func (l *Ledger) author() gitx.Identity {
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ").Replace
	return gitx.Identity{
		Name:  plain(cmp.Or(l.repo.Config.Get("user.name"), "git-dex")),
		Email: plain(cmp.Or(l.repo.Config.Get("user.email"), "git-dex@localhost")),
	}
}

func validPath(path string) bool {
	return !strings.ContainsAny(path, "\n\x00\"\\") && !slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool {
		return part == "" || part[0] == '.'
	})
}
