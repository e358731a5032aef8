package ralph

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// undoRefs pins the tips that undo can return to, at most two for each branch.
const undoRefs = "refs/dex/undo/"

// Move is what one command did to a branch.
type Move struct {
	Command string `json:"command"`
	Before  string `json:"before"`
	After   string `json:"after"`
	// Mixed is set if someone else changed the branch between two of the command's commits.
	Mixed bool `json:"mixed,omitempty"`
}

// extended returns the move with one more step.
func (m Move) extended(command, old, id string) Move {
	return Move{Command: command, Before: cmp.Or(m.Before, old), After: id, Mixed: m.Mixed || m.After != "" && m.After != old}
}

// marks is written before a branch moves, so Latest may have been refused or cut short. The branch's tip tells.
type marks struct {
	Earlier Move `json:"earlier"`
	Latest  Move `json:"latest"`
}

// leadingTo returns the move that left the branch at tip.
func (m marks) leadingTo(tip string) (Move, bool) {
	for _, move := range []Move{m.Latest, m.Earlier} {
		if move.After == tip {
			return move, true
		}
	}
	return Move{}, false
}

func (e *Engine) marksFile(branch string) string {
	return filepath.Join(e.LocalDir("undo"), ledger.Digest(branch))
}

func (e *Engine) readMarks(branch string) (m marks, err error) {
	text, err := os.ReadFile(e.marksFile(branch))
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	return m, err
}

// mark notes a move that is about to take the branch from tip.
func (e *Engine) mark(branch, tip string, move Move) (marks, error) {
	known, _ := e.readMarks(branch) // A missing or damaged note is replaced.
	earlier, _ := known.leadingTo(tip)
	m := marks{earlier, move}
	text, err := json.Marshal(m)
	if err != nil {
		return m, err
	}
	return m, gitx.ReplaceFile(e.marksFile(branch), text, 0o644)
}

// MarkForUndo comes just before a command moves a branch that it holds from old to id.
// If the move then fails, Undo still takes back the one before it.
func (e *Engine) MarkForUndo(ctx context.Context, command, branch, old, id string) error {
	if old == id {
		return nil
	}
	if err := e.Repo.SetRef(ctx, undoRefs+ledger.Digest(branch)+"/"+old, old); err != nil {
		return err
	}
	m, err := e.mark(branch, old, Move{Command: command, Before: old, After: id})
	if err != nil {
		return err
	}
	return e.unpin(ctx, branch, m)
}

// unpin drops the pins that the branch's marks no longer name, and those of deleted branches.
func (e *Engine) unpin(ctx context.Context, branch string, m marks) error {
	refs, err := e.Repo.Refs(ctx, gitx.BranchRef(""), undoRefs)
	if err != nil {
		return err
	}
	exists := map[string]bool{}
	for _, ref := range refs {
		if name, isBranch := strings.CutPrefix(ref.Name, gitx.BranchRef("")); isBranch {
			exists[ledger.Digest(name)] = true
		}
	}
	var stale []string
	for _, ref := range refs {
		pin, isPin := strings.CutPrefix(ref.Name, undoRefs)
		owner := path.Dir(pin)
		if isPin && (!exists[owner] || owner == ledger.Digest(branch) && ref.ID != m.Latest.Before && ref.ID != m.Earlier.Before) {
			stale = append(stale, ref.Name)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return e.Repo.DeleteRefs(ctx, stale...)
}

// UndoCommand is the Command of a move that Undo made.
const UndoCommand = "undo"

// Undone is what Undo did.
type Undone struct {
	Branch string `json:"branch"`
	// Command is the one that was taken back.
	Command string `json:"undone"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// Undo puts a branch, or else the current one, back where it was before git-dex last moved it.
func (e *Engine) Undo(ctx context.Context, branch string) (_ Undone, err error) {
	e.Repo.AwaitWriters(ctx) // The move of a killed git-dex detaches HEAD for a moment.
	if branch == "" {
		if branch, err = e.Repo.CurrentBranch(ctx); branch == "" {
			return Undone{}, cmp.Or(err, gitx.Usagef("no branch is checked out; name one with `git dex undo BRANCH`"))
		}
	}
	if _, tip, err := e.Repo.CheckoutOf(ctx, branch); tip == "" {
		return Undone{}, cmp.Or(err, gitx.Usagef("there is no branch %q; `git branch` lists them", branch))
	}
	if _, err := e.readMarks(branch); errors.Is(err, fs.ErrNotExist) {
		return Undone{}, nothingToUndo(branch)
	}
	if err := e.Hold(ctx, branch); err != nil {
		return Undone{}, err
	}
	move, err := e.lastMove(ctx, branch)
	if err != nil {
		return Undone{}, err
	}
	if err := e.MarkForUndo(ctx, UndoCommand, branch, move.After, move.Before); err != nil {
		return Undone{}, err
	}
	err = e.Repo.MoveBranch(ctx, branch, move.After, move.Before)
	if _, obstructed := errors.AsType[*gitx.ObstructedError](err); obstructed {
		err = fmt.Errorf("%w. Nothing was undone; put that work aside (`git stash --all`) or finish it, then run `git dex undo` again", err)
	} else if errors.Is(err, gitx.ErrMoved) {
		err = fmt.Errorf("%s has just got a new commit, so nothing was undone; look at it with `git log`", branch)
	}
	return Undone{Branch: branch, Command: move.Command, From: move.After, To: move.Before}, err
}

func nothingToUndo(branch string) error {
	return gitx.Usagef("nothing to undo: no run or finalize has moved %s here; for another branch, type `git dex undo BRANCH`", branch)
}

// lastMove returns the move to take back, or says what that would lose.
func (e *Engine) lastMove(ctx context.Context, branch string) (Move, error) {
	m, err := e.readMarks(branch)
	if err != nil {
		return Move{}, fmt.Errorf("cannot read where %s was (%w); find it with `git reflog %s`", branch, err, branch)
	}
	tip, err := e.Repo.Resolve(gitx.BranchRef(branch))
	if err != nil {
		return Move{}, err
	}
	move, found := m.leadingTo(tip)
	switch {
	case found && !move.Mixed:
		return move, nil
	case found:
		return move, fmt.Errorf("%s got other commits while `git dex %s` was at work, and undo would drop them too; choose what to drop with `git rebase -i %s`",
			branch, move.Command, gitx.ShortID(move.Before))
	case tip == m.Latest.Before:
		return move, nothingToUndo(branch)
	}
	move = m.Latest
	what := "has changed since"
	if added, _ := e.Repo.IsAncestor(ctx, move.After, tip); added {
		what = "has later commits (`git log " + gitx.ShortID(move.After) + ".." + gitx.ShortID(tip) + "`) on top of"
	}
	return move, fmt.Errorf("%s %s `git dex %s`, and undo would drop that work; to go back all the same, type `git reset --keep %s` on that branch",
		branch, what, move.Command, gitx.ShortID(move.Before))
}
