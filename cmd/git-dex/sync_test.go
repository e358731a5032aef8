package main

import (
	"path/filepath"
	"testing"
)

func TestRejectingAnotherClonesRevisionHoldsOnlyHere(t *testing.T) {
	d := newDesk(t, numberedDrafts)
	mate, remote := d, filepath.Join(d.dir, "remote.git")
	mate.repo = filepath.Join(d.dir, "mate")
	d.git("clone", "--bare", ".", remote)
	d.git("remote", "add", "origin", remote)
	d.git("clone", remote, mate.repo)
	d.git("dex", "plan", "-y", "Paint it")
	d.git("dex", "sync")
	mate.git("dex", "sync")
	d.git("dex", "plan", "--amend", "-y", "In red")
	mate.git("dex", "plan", "--amend", "-y", "In blue")
	mate.git("dex", "sync")
	d.git("dex", "sync")

	term := d.dex("run")
	term.Await("# Draft 3")
	pick(term, "Accept", reject)
	term.AwaitExit(3)
	d.git("dex", "sync")
	mate.git("dex", "sync")
	matches(t, 1, `(?s)"title": "Draft 2".*"approved": true`, d.git("dex", "show", "--json"))
	matches(t, 1, `(?s)"title": "Draft 3".*"approved": true`, mate.git("dex", "show", "--json"))
	matches(t, 0, "^task", d.log("calls"))
}
