package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"git-dex/gitx/ledger"
)

func TestThreeClonesConvergeInAnyOrder(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			clones := []fixture{newFixture(t), newFixture(t), newFixture(t)}
			remote := filepath.Join(t.TempDir(), "remote.git")
			clones[0].git("init", "--bare", remote)
			for _, clone := range clones {
				clone.git("remote", "add", "origin", remote)
			}
			sync := func(clone fixture) ledger.Synced {
				synced, err := clone.Sync(t.Context(), "origin")
				must(t, err)
				return synced
			}
			const notes = 10
			for written := 0; written < notes; {
				if clone := clones[random.IntN(len(clones))]; random.IntN(2) == 0 {
					sync(clone)
				} else {
					name := fmt.Sprint(written)
					must(t, clone.Append(t.Context(), name, ledger.Text("notes/"+name, name)))
					written++
				}
			}
			var tip string
			for _, i := range random.Perm(len(clones)) {
				tip = sync(clones[i]).Tip
			}
			for _, i := range random.Perm(len(clones)) {
				if synced := sync(clones[i]); synced.Tip != tip || synced.Sent != 0 {
					t.Errorf("clone %d is at %s and sent %d, want %s and nothing", i, synced.Tip, synced.Sent, tip)
				}
				clones[i].expectNotes(notes)
			}
			clones[0].git("fsck", "--strict")
		})
	}
}
