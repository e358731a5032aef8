//go:build boxes && linux

package boxes_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// process is one of the test's PID namespace, which holds those of all boxes.
type process struct {
	pid  int
	argv []string
}

func processes() (found []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(line) > 0 {
			found = append(found, process{pid, strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")})
		}
	}
	return found
}

// path leads to a file as the process sees it.
func (p process) path(file string) string { return fmt.Sprintf("/proc/%d/root%s", p.pid, file) }

// hasRoot tells whether the process has dir for its root.
func (p process) hasRoot(dir string) bool {
	own, errOwn := os.Stat(p.path("/"))
	other, errOther := os.Stat(dir)
	return errOwn == nil && errOther == nil && os.SameFile(own, other)
}

// await polls until attempt returns nil. Its limit only turns a hang into a message.
func await(t *testing.T, attempt func() error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		err := attempt()
		if err == nil {
			return
		}
		if time.Since(start) > 90*time.Second {
			t.Fatal(err)
		}
	}
}
