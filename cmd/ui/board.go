package ui

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"git-dex/ralph/event"
)

// board redraws a run's progress at the foot of a terminal. Its methods
// need the console's lock, and do nothing on a nil board.
type board struct {
	page     *Page
	lock     *sync.Mutex
	progress Progress
	start    sync.Once
	// drawn is how many lines are on the screen.
	drawn  int
	paused bool
}

func newBoard(page *Page, lock *sync.Mutex) *board { return &board{page: page, lock: lock} }

func (b *board) update(e event.Event) {
	if b == nil || e.Kind == event.Command {
		return
	}
	b.progress.Update(e)
	b.start.Do(func() {
		go func() {
			for range time.Tick(100 * time.Millisecond) {
				b.lock.Lock()
				b.draw()
				b.lock.Unlock()
			}
		}()
	})
}

func (b *board) draw() {
	if b.paused {
		return
	}
	width, height, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	lines := b.progress.Lines(b.page, width, height-4)
	var frame strings.Builder
	if b.drawn > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA", b.drawn)
	}
	for _, line := range lines {
		frame.WriteString(line + "\x1b[K\n")
	}
	if b.drawn = len(lines); frame.Len() > 0 {
		fmt.Fprint(b.page.out, frame.String()+"\x1b[J")
	}
}

func (b *board) erase() {
	if b != nil && b.drawn > 0 {
		fmt.Fprintf(b.page.out, "\r\x1b[%dA\x1b[J", b.drawn)
		b.drawn = 0
	}
}

func (b *board) pause(paused bool) {
	if b != nil {
		b.erase()
		b.paused = paused
	}
}
