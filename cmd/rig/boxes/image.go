// Package boxes makes machines for git-dex to use as boxes, from this machine's
// own files. Its tests run one suite on every engine: see `make test-boxes`.
package boxes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"git-dex/cmd/rig"
)

var absolutePath = regexp.MustCompile(`\s(/\S+)`)

// WriteRoot fills dir with a root file system that has BusyBox, git, the further
// programs of this machine, and the files. No agent CLI can be found in it.
func WriteRoot(dir string, files rig.Files, programs ...string) error {
	err := errors.Join(files.Write(dir), rig.Files{
		"etc/passwd": "root:x:0:0::/root:/bin/sh\nsshd:x:100:100::/run/sshd:/bin/false\n",
		"etc/group":  "root:x:0:\n",
	}.Write(dir))
	for _, sub := range []string{"bin", "dev", "proc", "root", "run/sshd", "tmp", "usr/share/git-core/templates"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, sub), 0o755))
	}
	err = errors.Join(err, os.Chmod(filepath.Join(dir, "tmp"), 0o777|os.ModeSticky))
	for _, program := range append(programs, "/bin/busybox", "/usr/bin/git") {
		// ldd fails on a static program, which needs no library.
		libraries, _ := rig.Output(exec.Command("/usr/bin/ldd", program))
		args := []string{"--parents", "--dereference", "--target-directory", dir, program}
		for _, match := range absolutePath.FindAllStringSubmatch(libraries, -1) {
			args = append(args, match[1])
		}
		_, failure := rig.Output(exec.Command("cp", args...))
		err = errors.Join(err, failure)
	}
	applets, failure := rig.Output(exec.Command("/bin/busybox", "--list"))
	for applet := range strings.FieldsSeq(applets) {
		if applet != "busybox" {
			err = errors.Join(err, os.Symlink("busybox", filepath.Join(dir, "bin", applet)))
		}
	}
	return errors.Join(err, failure)
}
