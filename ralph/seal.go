package ralph

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
	"git-dex/ralph/prompt"
)

const sealsDir = "rules"

// Seal is the record of sealing the rules or, with no hash, of lifting the seal.
type Seal struct {
	// ID is a stamp.
	ID   string    `json:"id"`
	Hash string    `json:"sha256,omitempty"`
	Text string    `json:"text,omitempty"`
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// Commit was HEAD at the time.
	Commit string `json:"commit,omitempty"`
}

// Holds is false for a lifted seal, and for none.
func (s Seal) Holds() bool { return s.Hash != "" }

// rulesHash is what sha256sum gives for the file, saved plainly.
func rulesHash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text+"\n"))) }

// Seals returns the seal that counts here, and the newest on the ledger. The one that counts is a local
// file, since anyone who can push can write on the ledger: a seal from elsewhere is taken up only where none holds.
func (e *Engine) Seals() (own, newest Seal, err error) {
	if own, err = e.ownSeal(); err != nil {
		return own, newest, err
	}
	view, err := e.Ledger.View()
	if err != nil {
		return own, newest, err
	}
	names, err := view.List(sealsDir)
	if err != nil || len(names) == 0 {
		return own, own, err
	}
	record := sealsDir + "/" + names[len(names)-1]
	if newest, err = ledger.Decode[Seal](view, record); err != nil {
		return own, newest, err
	}
	if newest.Holds() && newest.Hash != rulesHash(newest.Text) || newest.Commit != "" && !gitx.IsObjectID(newest.Commit) {
		return own, newest, ledger.Damaged(record, errors.New("its hash or commit is wrong"))
	}
	if !own.Holds() && newest.Holds() && newest.ID > own.ID {
		return newest, newest, e.keepSeal(newest)
	}
	return own, newest, nil
}

func (e *Engine) sealPath() string { return filepath.Join(e.LocalDir("approved"), "seal.json") }

func (e *Engine) ownSeal() (seal Seal, err error) {
	content, err := os.ReadFile(e.sealPath())
	if errors.Is(err, os.ErrNotExist) {
		return seal, nil
	} else if err == nil {
		err = json.Unmarshal(content, &seal)
	}
	if err != nil {
		return seal, gitx.Usagef("the seal in %s cannot be read (%w); delete that file, and the ledger's newest seal counts", e.sealPath(), err)
	}
	return seal, nil
}

func (e *Engine) keepSeal(seal Seal) error {
	path := e.sealPath()
	return gitx.ReplaceFile(path, ledger.JSON(path, seal).Content, 0o644)
}

// SealRules seals the checkout's rules as they are now.
func (e *Engine) SealRules(ctx context.Context) error {
	if e.Prompts.Rules == "" {
		return gitx.Usagef("%s is missing or empty; write the project's rules there, and seal them then", prompt.RulesFile)
	}
	if info, err := os.Lstat(filepath.Join(e.Repo.Root, prompt.RulesFile)); err != nil || !info.Mode().IsRegular() {
		return gitx.Usagef("%s is a link, whose target an agent could change; make it a plain file", prompt.RulesFile)
	}
	head, _ := e.Repo.Resolve("HEAD")
	return e.recordSeal(ctx, "Seal the rules", Seal{Hash: rulesHash(e.Prompts.Rules), Text: e.Prompts.Rules, Commit: head})
}

// UnsealRules lifts the seal, if one holds.
func (e *Engine) UnsealRules(ctx context.Context) error {
	return e.recordSeal(ctx, "Lift the seal on the rules", Seal{})
}

func (e *Engine) recordSeal(ctx context.Context, message string, seal Seal) error {
	own, newest, err := e.Seals()
	switch {
	case err != nil || own.Hash == seal.Hash && newest.Hash == seal.Hash:
		return err
	case newest.Hash == seal.Hash:
		return e.keepSeal(newest)
	}
	seal.ID, seal.By, seal.Time = ledger.Stamp(), e.Repo.Config.Get("user.name"), time.Now().UTC().Truncate(time.Second)
	if err := e.Ledger.Append(ctx, message, ledger.JSON(sealsDir+"/"+seal.ID+".json", seal)); err != nil {
		return err
	}
	return e.keepSeal(seal)
}
