package ralph

import (
	"os"
	"path/filepath"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// memoKind is something that was decided in this repository. Memos are local files,
// because anyone who can push can write on the ledger.
type memoKind string

const (
	// approvedMemo and draftedMemo are by a plan's wording.
	approvedMemo memoKind = "approved"
	draftedMemo  memoKind = "drafted"
	// rejectedMemo is by a revision's record.
	rejectedMemo memoKind = "rejected"
	// chosenMemo holds the id of the plan that a name means, and sourceMemo the file that it was read from.
	chosenMemo memoKind = "chosen"
	sourceMemo memoKind = "source"
	// loopMemo holds the id of the loop that a branch was made for.
	loopMemo memoKind = "loop"
)

func (e *Engine) memoPath(kind memoKind, subject string) string {
	return filepath.Join(e.LocalDir("approved"), ledger.Digest(string(kind), subject))
}

func (e *Engine) setMemo(kind memoKind, subject, value string) error {
	if e.memo(kind, subject) == value {
		return nil
	}
	return gitx.ReplaceFile(e.memoPath(kind, subject), []byte(value), 0o644)
}

// memo returns "" if there is none.
func (e *Engine) memo(kind memoKind, subject string) string {
	value, _ := os.ReadFile(e.memoPath(kind, subject))
	return string(value)
}

// wording is what an approval covers.
func (s *Stored) wording() string { return s.Name + "\n" + strings.TrimSpace(s.Text) }
