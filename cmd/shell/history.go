package shell

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"git-dex/gitx"
)

const (
	keptEntries  = 1000
	longestEntry = 64 << 10
)

// history is what was typed in this repository. Its file has a JSON string a line, so that sessions can append at once.
type history struct {
	path    string
	entries []string
	// back counts the steps taken from the draft, which is what was being typed.
	back  int
	draft string
}

// readHistory does without whatever it cannot read.
func readHistory(path string) *history {
	h := &history{path: path}
	content, _ := os.ReadFile(path)
	lines := slices.Collect(bytes.Lines(content))
	kept := lines[max(0, len(lines)-keptEntries):]
	if len(lines) > 2*keptEntries {
		_ = gitx.ReplaceFile(path, bytes.Join(kept, nil), 0o600)
	}
	for _, line := range kept {
		if entry := ""; json.Unmarshal(line, &entry) == nil {
			h.entries = append(h.entries, entry)
		}
	}
	return h
}

func (h *history) add(entry string) error {
	if h.back = 0; len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry {
		return nil
	}
	if h.entries = append(h.entries, entry); len(entry) > longestEntry {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(entry), file.Close())
}

// move returns the entry before (-1) or after (1) the one that is shown.
func (h *history) move(step int, shown string) string {
	back := h.back - step
	if back < 0 || back > len(h.entries) {
		return shown
	}
	if h.back == 0 {
		h.draft = shown
	}
	if h.back = back; back == 0 {
		return h.draft
	}
	return h.entries[len(h.entries)-back]
}
