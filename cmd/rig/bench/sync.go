package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"git-dex/cmd/rig"
)

// syncing measures `git dex sync` on a ledger of 10,000 commits, a hundred to a day.
func syncing(l *lab) []row {
	repo, remote, mate := l.newRepo(smallRepo), filepath.Join(l.Home, "remote.git"), filepath.Join(l.Home, "mate")
	must(l.Git(repo, "clone", "--bare", ".", remote))
	must(l.Git(repo, "remote", "add", "origin", remote))
	must(l.Git(repo, "clone", remote, mate))
	add := func(dir string, from, to int) {
		var stream strings.Builder
		for i := from; i < to; i++ {
			stream.WriteString("commit refs/dex/ledger\ncommitter Bench <bench@example.invalid> now\ndata 4\nRun\n")
			switch i {
			case 0:
				stream.WriteString("M 100644 inline FORMAT\ndata 2\n1\n")
			case from:
				stream.WriteString("from refs/dex/ledger^0\n")
			}
			fmt.Fprintf(&stream, "M 100644 inline runs/%08d/%d.json\ndata <<END\n{\"calls\": %d}\nEND\n", i/100, i, i)
		}
		command := l.Command(dir, "git", "fast-import", "--quiet", "--date-format=now")
		command.Stdin = strings.NewReader(stream.String())
		must(rig.Output(command))
	}
	measure := func(work, dir, report string, target time.Duration) row {
		synced := l.dex(dir, "sync")
		expect(work+" reports "+report, strings.Contains(synced.stdout, report), true)
		return row{work: "Sync, 10,000 ledger commits: " + work, got: elapsed(synced.wall), target: elapsed(target)}
	}
	add(repo, 0, 10000)
	rows := []row{
		measure("first push", repo, "sent 10000.", 10*time.Second),
		measure("first fetch", mate, "received 10000 ", 10*time.Second),
		measure("nothing new", mate, "up to date", 200*time.Millisecond),
	}
	add(repo, 10000, 10010)
	add(mate, 10010, 10020)
	l.dex(repo, "sync")
	return append(rows, measure("10 new on each side", mate, "received 10 records, sent 10.", time.Second))
}
