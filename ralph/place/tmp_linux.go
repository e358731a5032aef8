package place

import (
	"cmp"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"git-dex/gitx"
)

const (
	// hostTmp shows the real /tmp, read-only, inside the private one.
	hostTmp = "/tmp/.git-dex-host"
	// maxTmpLinks bounds the work that a crowded /tmp gives bwrap at every start.
	maxTmpLinks = 200
)

// privateTmp returns bwrap's options for a writable /tmp of the command's own,
// or false if /tmp must stay as it is. The real entries that the command refers
// to are mounted, so that their real paths do not change. Others appear as
// symlinks into hostTmp, since a link costs far less than a mount and cannot
// fail when its entry vanishes.
func privateTmp(job job) ([]string, bool) {
	// Inside such a sandbox already, the links lead to hostTmp.
	if job.rules.at("/tmp") != readable || gitx.RealPath("/tmp") != "/tmp" || exists(hostTmp) {
		return nil, false
	}
	options := []string{"--perms", "1777", "--tmpfs", "/tmp", "--ro-bind", "/tmp", hostTmp}
	named := namedInTmp(job)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		path := filepath.Join("/tmp", name)
		if target, err := os.Readlink(path); err == nil {
			options = append(options, "--symlink", target, path)
		} else if exists(path) {
			options = append(options, "--ro-bind-try", path, path)
		}
	}
	for _, name := range likelyEntries("/tmp", maxTmpLinks) {
		if named[name] {
			continue
		}
		path := filepath.Join("/tmp", name)
		target, err := os.Readlink(path)
		if err != nil {
			target = filepath.Join(hostTmp, name)
		}
		options = append(options, "--symlink", target, path)
	}
	return options, true
}

// namedInTmp finds the entries of /tmp that the job mentions, and those that they lead to.
func namedInTmp(job job) map[string]bool {
	named := map[string]bool{}
	var scan func(text string)
	scan = func(text string) {
		for _, rest := range strings.Split(text, "/tmp/")[1:] {
			whole, _, _ := strings.Cut(rest, "/")
			inList, _, _ := strings.Cut(whole, ":")
			for _, name := range []string{whole, inList} {
				if !named[name] && name != "." && filepath.IsLocal(name) {
					named[name] = true
					scan(gitx.RealPath("/tmp/" + name))
				}
			}
		}
	}
	self, _ := os.Executable()
	for _, text := range slices.Concat(job.rules.paths(), job.env, job.Argv, []string{gitx.RealPath(job.Dir), gitx.RealPath(job.Argv[0]), self}) {
		scan(text)
	}
	return named
}

// likelyEntries names up to limit entries of dir. If there are more, it takes
// the sockets of services, which may be old, and then the last to be changed.
func likelyEntries(dir string, limit int) []string {
	open, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = open.Close() }()
	entries, _ := open.ReadDir(-1)
	type ranked struct {
		name string
		rank int64
	}
	all, fd := make([]ranked, len(entries)), int(open.Fd())
	for i, entry := range entries {
		all[i].name = entry.Name()
		var stat unix.Stat_t
		if entry.Type() == fs.ModeSocket || entry.Name() == ".X11-unix" {
			all[i].rank = math.MaxInt64
		} else if len(entries) > limit && unix.Fstatat(fd, entry.Name(), &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			all[i].rank = stat.Mtim.Nano()
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	var names []string
	for _, entry := range all[:min(limit, len(all))] {
		names = append(names, entry.name)
	}
	return names
}
