package ralph

import (
	"path/filepath"
	"slices"
	"strings"

	"git-dex/gitx"
)

// maxPinned bounds all pinned notes together, since every call pays for them.
const maxPinned = 16 << 10

func (e *Engine) pinned() privateList[string] {
	return privateList[string](filepath.Join(e.LocalDir("session"), "notes.json"))
}

// Notes returns the pinned notes, oldest first.
func (e *Engine) Notes() ([]string, error) { return e.pinned().read() }

// Remember pins a note, which heads every prompt of later commands in this repository.
func (e *Engine) Remember(note string) error {
	if note = strings.TrimSpace(strings.ToValidUTF8(note, "\uFFFD")); note == "" {
		return gitx.Usagef("the note is empty; say what to remember, as in `/remember we support Go 1.24`")
	}
	return e.changeNotes(func(notes []string) ([]string, error) {
		if slices.Contains(notes, note) {
			return notes, nil
		}
		if notes = append(notes, note); len(strings.Join(notes, "")) > maxPinned {
			return nil, gitx.Usagef("pinned notes may hold %d KiB in all; shorten this one, forget another, or put it in .dex/rules.md", maxPinned>>10)
		}
		return notes, nil
	})
}

// Forget unpins the note with that number, counted from 1.
func (e *Engine) Forget(number int) error {
	return e.changeNotes(func(notes []string) ([]string, error) {
		if number < 1 || number > len(notes) {
			return nil, gitx.Usagef("there is no note %d; `/remember` lists the notes", number)
		}
		return slices.Delete(notes, number-1, number), nil
	})
}

func (e *Engine) changeNotes(edit func([]string) ([]string, error)) (err error) {
	if err := e.pinned().change(edit); err != nil {
		return err
	}
	e.Prompts.Notes, err = e.Notes()
	return err
}
