//go:build linux || darwin

package gitx

import (
	"os"
	"syscall"
)

func freeSpace(dir string) (bytes int64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	if os.Geteuid() == 0 { // Root may use the reserve.
		disk.Bavail = disk.Bfree
	}
	return int64(min(disk.Bavail, 1<<40) * uint64(disk.Bsize)), true
}
