package ralph

import (
	"os"
	"path/filepath"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// noteKind is something that was decided in this repository. Notes are local files,
// because anyone who can push can write on the ledger.
type noteKind string

const (
	// approvedNote and draftedNote are by a plan's wording.
	approvedNote noteKind = "approved"
	draftedNote  noteKind = "drafted"
	// rejectedNote is by a revision's record.
	rejectedNote noteKind = "rejected"
	// chosenNote holds the id of the plan that a name means, and sourceNote the file that it was read from.
	chosenNote noteKind = "chosen"
	sourceNote noteKind = "source"
	// loopNote holds the id of the loop that a branch was made for.
	loopNote noteKind = "loop"
)

func (e *Engine) notePath(kind noteKind, subject string) string {
	return filepath.Join(e.LocalDir("approved"), ledger.Digest(string(kind), subject))
}

func (e *Engine) note(kind noteKind, subject, value string) error {
	if e.noted(kind, subject) == value {
		return nil
	}
	return gitx.ReplaceFile(e.notePath(kind, subject), []byte(value), 0o644)
}

// noted returns "" if there is no such note.
func (e *Engine) noted(kind noteKind, subject string) string {
	value, _ := os.ReadFile(e.notePath(kind, subject))
	return string(value)
}

// wording is what an approval covers.
func (s *Stored) wording() string { return s.Name + "\n" + strings.TrimSpace(s.Text) }
