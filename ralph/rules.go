package ralph

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/prompt"
)

// RulesMismatch is a version of the rules that is not the sealed one. No agent can mend it.
type RulesMismatch struct {
	// Commit is empty for the checkout's file.
	Commit  string `json:"commit,omitempty"`
	Deleted bool   `json:"deleted"`
	// Diff leads from the sealed text to this one.
	Diff string `json:"diff"`
	// Advice says what to type next.
	Advice string `json:"advice"`
}

func (m *RulesMismatch) Error() string {
	where, what := "the checkout", "differs from the sealed rules"
	if m.Commit != "" {
		where = "commit " + gitx.ShortID(m.Commit)
	}
	if m.Deleted {
		what = "is deleted or empty, but the rules are sealed"
	}
	return fmt.Sprintf("%s in %s %s. %s", prompt.RulesFile, where, what, m.Advice)
}

var errResealed = errors.New("this command started with rules other than those that are sealed now; finished work is kept, so run it again")

// stoppedByRules reports whether the error holds for all work, and is no fault of any.
func stoppedByRules(err error) bool {
	_, mismatch := errors.AsType[*RulesMismatch](err)
	return mismatch || errors.Is(err, errResealed)
}

// VerifyRules compares the seal, if there is one, with the checkout's file as it is now, and with that of each commit.
func (e *Engine) VerifyRules(ctx context.Context, commits ...string) error {
	seal, _, err := e.Seals()
	if err != nil || !seal.Holds() {
		return err
	}
	text, err := prompt.ReadRules(e.Repo)
	if err != nil {
		return err
	}
	if text != seal.Text {
		return e.mismatch(ctx, seal, "", text)
	}
	if e.Prompts.Rules != seal.Text {
		return errResealed
	}
	for _, commit := range commits {
		file, err := e.Repo.Read(commit+":"+prompt.RulesFile, config.MaxFileSize)
		if missing := errors.Is(err, gitx.ErrNotFound); missing && e.neverHadRules(ctx, seal, commit) {
			continue
		} else if err != nil && !missing {
			return err
		}
		if text, err = config.ReadText(bytes.NewReader(file.Content), prompt.RulesFile); err != nil {
			return err
		}
		if text = prompt.PlainRules(text); text != seal.Text {
			return e.mismatch(ctx, seal, commit, text)
		}
	}
	return nil
}

// neverHadRules tells a branch that is older than the file, or rules that are not committed, from a deletion.
func (e *Engine) neverHadRules(ctx context.Context, seal Seal, commit string) bool {
	fork, err := e.Repo.MergeBase(ctx, cmp.Or(seal.Commit, commit), commit)
	if err != nil || fork == "" {
		return false
	}
	if _, err := e.Repo.Stat(fork + ":" + prompt.RulesFile); !errors.Is(err, gitx.ErrNotFound) {
		return false
	}
	touching, err := e.Repo.Touching(ctx, fork, commit, prompt.RulesFile)
	return err == nil && len(touching) == 0
}

func (e *Engine) mismatch(ctx context.Context, seal Seal, commit, text string) error {
	const restore = "`git dex rules restore`"
	m := &RulesMismatch{Commit: commit, Deleted: text == ""}
	switch {
	case commit != "":
		m.Advice = "On its branch, commit the sealed text (" + restore + " writes it), or rebase onto a branch that has it"
	case m.Deleted:
		m.Advice = "Bring it back with " + restore + ", or lift the seal with `git dex rules unseal`"
	default:
		m.Advice = "Accept the change with `git dex rules seal`, or undo it with " + restore
	}
	if text != "" {
		text += "\n"
	}
	var err error
	if m.Diff, err = e.Repo.DiffText(ctx, seal.Text+"\n", text); err != nil {
		return err
	}
	return m
}

// RestoreRules writes the sealed text to the checkout. It returns a blob that holds the text which that replaced, if any.
func (e *Engine) RestoreRules(ctx context.Context) (replaced string, err error) {
	seal, _, err := e.Seals()
	switch {
	case err != nil:
		return "", err
	case !seal.Holds():
		return "", gitx.Usagef("the rules are not sealed, so there is no text to restore; `git dex rules seal` seals them")
	case e.Prompts.Rules == seal.Text:
		return "", nil
	}
	if e.Prompts.Rules != "" {
		if replaced, err = e.Repo.StoreText(ctx, e.Prompts.Rules+"\n"); err != nil {
			return "", err
		}
	}
	e.Prompts.Rules = seal.Text
	return replaced, prompt.WriteRules(e.Repo, seal.Text)
}
