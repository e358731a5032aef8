package shell

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"git-dex/cmd/ui"
	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/review"
)

// widestProse keeps lines readable in a wide window.
const widestProse = 100

func (s *session) chat(ctx context.Context, question string) error {
	return s.inRepository(ctx, func(e *ralph.Engine) error {
		exchange, err := e.Chat(ctx, question)
		// What streamed may have been cut short, so the answer takes its place.
		if s.program.Send(answered{}); exchange.Answer != "" {
			width, _, _ := term.GetSize(int(os.Stdout.Fd()))
			fmt.Fprintln(s, strings.Join(s.page.Prose(exchange.Answer, min(width-1, widestProse)), "\n"))
		}
		return err
	})
}

func (s *session) clear(ctx context.Context, _ string) error {
	return s.inRepository(ctx, func(e *ralph.Engine) error {
		err := e.ClearConversation()
		if err == nil {
			s.page.Linef("The conversation starts afresh. Pinned notes stay.")
		}
		return err
	})
}

func (s *session) remember(ctx context.Context, note string) error {
	return s.inRepository(ctx, func(e *ralph.Engine) error {
		if note != "" {
			if err := e.Remember(note); err != nil {
				return err
			}
		}
		return s.listNotes(e)
	})
}

func (s *session) forget(ctx context.Context, number string) error {
	n, err := strconv.Atoi(number)
	if err != nil {
		return gitx.Usagef("say which note, as in /forget 1; /remember lists them")
	}
	return s.inRepository(ctx, func(e *ralph.Engine) error {
		if err := e.Forget(n); err != nil {
			return err
		}
		return s.listNotes(e)
	})
}

func (s *session) listNotes(e *ralph.Engine) error {
	notes, err := e.Notes()
	if err != nil {
		return err
	}
	if len(notes) == 0 {
		s.page.Linef("No note is pinned; /remember NOTE pins one.")
		return nil
	}
	s.page.Linef("Pinned for later prompts:")
	for i, note := range notes {
		s.page.Linef("  %d. %s", i+1, note)
	}
	return nil
}

// longestDiff is as much as is worth having in the scrollback.
const longestDiff = 128 << 10

func (s *session) diff(ctx context.Context, branch string) error {
	return s.inRepository(ctx, func(e *ralph.Engine) error {
		at, err := review.RangeOf(ctx, e, branch)
		if err != nil {
			return err
		}
		patch := e.Repo.DiffExcerpt(ctx, at.Base, at.Head, longestDiff)
		if strings.TrimSpace(patch) == "" {
			s.page.Linef("No committed change since %s.", at.BaseName)
			return nil
		}
		if s.page.Patch(patch); len(patch) > longestDiff {
			s.page.Linef("%s", s.page.Paint(ui.Dim, "The rest is in `git diff "+gitx.ShortID(at.Base)+" "+gitx.ShortID(at.Head)+"`."))
		}
		return nil
	})
}
