package rig

import (
	"os"
	"os/exec"
)

// Scratch makes a temporary directory whose subdirectories ext4 spreads over the disk. Without a journal, ext4 is slow to
// make a file near others that were deleted in the last five minutes, such as those of an earlier test or benchmark.
func Scratch(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err == nil {
		_ = exec.Command("chattr", "+T", dir).Run() // Other file systems have no such flag.
	}
	return dir, err
}
