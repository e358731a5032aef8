package ralph

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"git-dex/gitx"
	"git-dex/ralph/prompt"
)

func engineIn(gitDir string) *Engine {
	return &Engine{Repo: &gitx.Repo{CommonDir: gitDir}, Prompts: &prompt.Library{}}
}

func TestNotesPinnedAtOnceAreAllKept(t *testing.T) {
	const count = 20
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 2 * count {
		writers.Go(func() {
			if err := engineIn(dir).Remember(fmt.Sprint("note ", i%count)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	e := engineIn(dir)
	before, err := e.Notes()
	if len(before) != count {
		t.Fatalf("got %q (%v), want each of %d once", before, err, count)
	}
	for _, err := range []error{e.Forget(0), e.Forget(count + 1), e.Remember(" \n"), e.Remember(strings.Repeat("x", maxPinned))} {
		if err == nil {
			t.Error("a bad change was accepted")
		}
	}
	if err := e.Forget(1); err != nil || !slices.Equal(e.Prompts.Notes, before[1:]) {
		t.Errorf("after forgetting the first, prompts get %q (%v)", e.Prompts.Notes, err)
	}
}

func TestLongConversationKeepsItsEnd(t *testing.T) {
	var all []Exchange
	for i := range 100 {
		all = append(all, Exchange{Question: fmt.Sprint(i), Answer: strings.Repeat("x", 10<<10)})
	}
	if kept := newest(all, maxRecalled); !slices.Equal(kept, all[96:]) {
		t.Errorf("kept %d exchanges, want the last 4", len(kept))
	}
}

func TestUnfitQuestionCostsNoCall(t *testing.T) {
	for _, question := range []string{" ", strings.Repeat("x", maxQuestion+1)} {
		if _, err := engineIn(t.TempDir()).Chat(context.Background(), question); err == nil {
			t.Errorf("a question of %d bytes was accepted", len(question))
		}
	}
}
