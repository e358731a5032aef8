package place

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestCrowdedDirectoryKeepsSocketsAndRecentEntries(t *testing.T) {
	w := newWorld(t, Off)
	w.listen("crowd/socket")
	w.write("crowd/old", "")
	w.write("crowd/recent", "")
	for i, name := range []string{"socket", "old", "recent"} {
		changed := time.Unix(int64(i+1), 0)
		must(t, os.Chtimes(w.path("crowd/"+name), changed, changed))
	}
	if got := likelyEntries(w.path("crowd"), 2); !slices.Equal(got, []string{"socket", "recent"}) {
		t.Errorf("kept %q", got)
	}
	if got := likelyEntries(w.path("crowd"), 3); len(got) != 3 {
		t.Errorf("with room for all, kept %q", got)
	}
}

func TestNamedEntryBringsItsTarget(t *testing.T) {
	w := newWorld(t, Off)
	link := w.root + "-link"
	must(t, os.Symlink(w.path("home"), link))
	t.Cleanup(func() { _ = os.Remove(link) })
	named := namedInTmp(job{Command: Command{Dir: "/", Argv: []string{"/bin/ls", "/tmp/", "/tmp/.", "/tmp/../etc"}}, env: environment{"PATH=" + link + ":/bin"}})
	for name, want := range map[string]bool{filepath.Base(link): true, filepath.Base(w.root): true, "": false, ".": false, "..": false} {
		if named[name] != want {
			t.Errorf("%q is named: %t", name, named[name])
		}
	}
}
