package ralph

// finalizedMemo holds the commit at which finalize last left a branch.
const finalizedMemo memoKind = "finalized"

// NoteFinalized records that finalize succeeded, and left the branch at tip.
func (e *Engine) NoteFinalized(branch, tip string) error {
	return e.setMemo(finalizedMemo, branch, tip)
}

// IsFinalized reports whether finalize left the branch at tip.
func (e *Engine) IsFinalized(branch, tip string) bool {
	return tip != "" && e.memo(finalizedMemo, branch) == tip
}
