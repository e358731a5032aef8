//go:build linux

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// maxKills is after how many kills a job is left to finish.
const maxKills = 12

// killJob kills and resumes one job until it is complete, so that recovery is itself cut short.
func killJob(dir string, lines int, random *rand.Rand) (kills int, err error) {
	j, err := newJob(dir)
	if err != nil {
		return 0, err
	}
	for ; kills < maxKills; kills++ {
		code, err := j.run(&moment{line: random.IntN(lines / 2), delay: time.Duration(random.IntN(20_000)) * time.Microsecond, group: random.IntN(2) == 0})
		switch {
		case err != nil:
			return kills, err
		case code == 0:
			return kills, j.checkComplete()
		case code != killed:
			return kills, j.unexpected(code)
		case random.IntN(4) == 0:
			continue // The next run starts at once, as a script's would, and is checked for both.
		}
		if err := j.checkUnharmed(); err != nil {
			return kills + 1, err
		}
	}
	return kills, j.finish()
}

// starveJob runs one job with little room for the repository or else for the state directory, and then with plenty.
func starveJob(dir string, inRepository bool, random *rand.Rand) (filled int, err error) {
	disk, room := filepath.Join(dir, "state"), random.IntN(3<<20)
	if inRepository {
		disk, room = filepath.Join(dir, "repo"), random.IntN(3<<19)
	}
	if err := errors.Join(os.MkdirAll(disk, 0o700), syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=64m")); err != nil {
		return 0, fmt.Errorf("mount a small disk: %w", err)
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("with %d bytes free in %s: %w", room, disk, err)
		}
		_ = syscall.Unmount(disk, syscall.MNT_DETACH)
	}()
	resize := func(size int) error {
		return syscall.Mount("", disk, "", syscall.MS_REMOUNT, fmt.Sprint("size=", size))
	}
	j, err := newJob(dir)
	if err != nil {
		return 0, err
	}
	var usage syscall.Statfs_t
	if err := syscall.Statfs(disk, &usage); err != nil {
		return 0, err
	}
	if err := resize(int(usage.Blocks-usage.Bfree)*int(usage.Bsize) + room + 1); err != nil {
		return 0, err
	}
	code, err := j.run(nil)
	if err := errors.Join(err, resize(64<<20)); err != nil {
		return 0, err
	}
	if code == 0 {
		return 0, j.checkComplete()
	}
	if code != 3 || !strings.Contains(j.output, "disk is full") {
		return 1, fmt.Errorf("no clear error: %w", j.unexpected(code))
	}
	if err := j.checkUnharmed(); err != nil {
		return 1, err
	}
	return 1, j.finish()
}
