package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"git-dex/cmd/rig"
	"git-dex/gitx/ledger"
)

// longHistory times what must feel instant, on a ledger of 10,000 commits.
func longHistory(l *lab) []row {
	repo := l.newRepo(smallRepo)
	l.addGatedRemote(repo)
	l.dex(repo, "run", l.newPlan(layers(1, 6, 1)))
	l.takeCalls()
	l.lengthenLedger(repo, 10_000)

	shown := l.dex(repo, "status").stdout
	for _, want := range []string{"8 of 8", "no findings", "earlier-1"} {
		expect("status shows "+want, strings.Contains(shown, want), true)
	}
	status := medianOf(41, func() time.Duration { return l.dex(repo, "status").wall })
	hook := l.hookTime(repo, "dex/write-files")
	expect("calls for reviewed content", len(l.takeCalls()), 0)
	return []row{
		{work: "`git dex status`, 10,000 ledger commits", got: elapsed(status), target: elapsed(50 * time.Millisecond)},
		{work: "The hook on reviewed content, 10,000 ledger commits", got: elapsed(hook), target: elapsed(100 * time.Millisecond)},
	}
}

// lengthenLedger adds copies of the one run on the ledger, as if other plans had been run and reviewed, one every three hours before it.
func (l *lab) lengthenLedger(repo string, commits int) {
	git := func(args ...string) string { return must(l.Git(repo, args...)) }
	var run []rig.Files
	for id := range strings.FieldsSeq(git("rev-list", "--reverse", ledger.Ref)) {
		records := rig.Files{}
		for path := range strings.FieldsSeq(git("diff-tree", "-r", "--root", "--no-commit-id", "--name-only", id)) {
			records[path] = git("show", id+":"+path) + "\n"
		}
		run = append(run, records)
	}
	reviewed := regexp.MustCompile(`reviews/../[0-9a-f]{32}`).FindString(git("ls-tree", "-r", "--name-only", ledger.Ref))
	head, stamps := git("rev-parse", "HEAD"), regexp.MustCompile(`(\d{8}/)?\d{8}-\d{6}`)

	var stream strings.Builder
	fmt.Fprintf(&stream, "reset %s\nfrom %[1]s^0\n", ledger.Ref)
	for i := range commits - len(run) {
		nth := 1 + i/len(run)
		digest := ledger.Digest(strconv.Itoa(nth))
		names := strings.NewReplacer("write-files", fmt.Sprint("earlier-", nth), reviewed, "reviews/"+digest[:2]+"/"+digest, head, digest+digest[:8])
		disguise := func(text string) string {
			return stamps.ReplaceAllStringFunc(names.Replace(text), func(stamp string) string { return backdate(stamp, time.Duration(nth)*3*time.Hour) })
		}
		fmt.Fprintf(&stream, "commit %s\ncommitter Bench <bench@example.invalid> now\ndata 7\nRecord\n", ledger.Ref)
		for path, content := range run[i%len(run)] {
			content = disguise(content)
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", disguise(path), len(content), content)
		}
	}
	load := l.Command(repo, "git", "fast-import", "--quiet", "--date-format=now")
	load.Stdin = strings.NewReader(stream.String())
	must(rig.Output(load))
	expect("ledger commits", git("rev-list", "--count", ledger.Ref), strconv.Itoa(commits))
	// So many commits have set off git's own housekeeping, which stores objects more cleverly than an import.
	git("repack", "-adfq")
}

// backdate moves the start of a stamp, and the day's folder if one comes before it.
func backdate(stamp string, by time.Duration) string {
	const layout = "20060102-150405"
	moved := must(time.Parse(layout, stamp[len(stamp)-len(layout):])).Add(-by).Format(layout)
	if len(stamp) > len(layout) {
		return moved[:8] + "/" + moved
	}
	return moved
}
