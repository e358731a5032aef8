package ui

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"git-dex/ralph/event"
)

// board redraws a run's progress at the foot of a terminal. Its methods
// need the console's lock, and do nothing on a nil board.
type board struct {
	page          *Page
	lock          *sync.Mutex
	progress      Progress
	start         sync.Once
	drawn, paused bool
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
	width, height := b.page.size()
	width, height = cmp.Or(width, 80), cmp.Or(height, 24)
	// Half the window is left for the lines that stay, unless the window is short.
	lines := b.progress.Lines(b.page, width, min(max(height/2, 10), height-2))
	if len(lines) == 0 {
		b.erase()
		return
	}
	// The cursor rests on an empty line above the board. From there it can be erased
	// whatever a resize did to its lines, and keys that are echoed spoil none of them.
	fmt.Fprintf(b.page.out, "\r\x1b[K\n%s\x1b[K\x1b[J\r\x1b[%dA", strings.Join(lines, "\x1b[K\n"), len(lines))
	b.drawn = true
}

func (b *board) erase() {
	if b != nil && b.drawn {
		fmt.Fprint(b.page.out, "\r\x1b[J")
		b.drawn = false
	}
}

func (b *board) pause(paused bool) {
	if b != nil {
		b.erase()
		b.paused = paused
	}
}
