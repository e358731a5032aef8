package place

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// hostTmp shows the real /tmp, read-only, inside the private one.
	hostTmp = "/tmp/.git-dex-host"
	// maxTmpEntries keeps bwrap under its limit of 9000 arguments.
	maxTmpEntries = 2000
)

// privateTmp returns bwrap's options for a writable /tmp of the command's own,
// or false if /tmp must stay as it is. The real entries appear in it as symlinks
// into hostTmp, since a link costs far less than a mount and cannot fail when
// its entry vanishes. Those that the command refers to are mounted, so that
// their real paths do not change.
func privateTmp(job job) ([]string, bool) {
	entries, err := os.ReadDir("/tmp")
	if err != nil || len(entries) > maxTmpEntries || job.rules.at("/tmp") != readable || canonical("/tmp") != "/tmp" {
		return nil, false
	}
	self, _ := os.Executable()
	named := map[string]bool{}
	for _, text := range slices.Concat(job.rules.paths(), job.env, job.Argv, []string{canonical(job.Dir), self}) {
		for _, rest := range strings.Split(text, "/tmp/")[1:] {
			name, _, _ := strings.Cut(rest, "/")
			inList, _, _ := strings.Cut(name, ":")
			named[name], named[inList] = true, true
		}
	}
	options := []string{"--perms", "1777", "--tmpfs", "/tmp", "--ro-bind", "/tmp", hostTmp}
	for _, entry := range entries {
		path := filepath.Join("/tmp", entry.Name())
		switch {
		case path == hostTmp:
			return nil, false // already inside such a sandbox, whose links lead there
		case entry.Type() == os.ModeSymlink:
			if target, err := os.Readlink(path); err == nil {
				options = append(options, "--symlink", target, path)
			}
		case named[entry.Name()]:
			options = append(options, "--ro-bind-try", path, path)
		default:
			options = append(options, "--symlink", filepath.Join(hostTmp, entry.Name()), path)
		}
	}
	return options, true
}
