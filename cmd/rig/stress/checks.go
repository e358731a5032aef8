//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// checkUnharmed checks what must hold however a run ended.
func (j *job) checkUnharmed() error {
	if err := j.checkNoProcess(); err != nil {
		return err
	}
	work, err := j.describeUsersWork()
	if err == nil && work != j.usersWork {
		err = fmt.Errorf("the user's work was\n%s\nand is now\n%s", j.usersWork, work)
	}
	return errors.Join(err, j.checkPaidOnce(),
		j.expect("git fsck", "git fsck --strict --no-dangling --no-progress 2>&1 || echo failed", ""),
		j.expect("the list of stale files", "find .git -name '*.lock' -o -name 'fast_import_crash_*'", ""))
}

// checkComplete checks a job that git-dex called complete.
func (j *job) checkComplete() error {
	return errors.Join(j.checkUnharmed(),
		j.expect("the list of landed groups", "git log --format=%B "+branch+" | sed -n 's/^Dex-Task: //p' | sort | xargs", "1 2 3 4"),
		j.expect("the number of commits", "git rev-list --count main.."+branch, "5"),
		j.expect("the checked-out branch", "git branch --show-current", branch),
		j.expect("the result", "{ cat [1-4].txt; grep -v resolved shared.txt | sort; } | xargs", "good good good good 1 3"),
		j.expect("the list of waiting work", "git for-each-ref refs/dex/finished refs/dex/unfinished", ""))
}

func (j *job) expect(what, script, want string) error {
	got, err := j.sh(script)
	if err == nil && got != want {
		err = fmt.Errorf("%s is %q, not %q", what, got, want)
	}
	return err
}

// describeUsersWork covers the files, their entries in the index, and any other difference from HEAD.
func (j *job) describeUsersWork() (string, error) {
	return j.sh("cat staged edited untracked; git ls-files --stage staged edited; git --no-optional-locks status --porcelain; git rev-parse main")
}

// checkNoProcess waits for every process with this job's environment to end.
func (j *job) checkNoProcess() error {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		var left []string
		environments, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range environments {
			if environment, _ := os.ReadFile(path); strings.Contains(string(environment), "HOME="+j.world.Home+"\x00") {
				argv, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
				left = append(left, fmt.Sprintf("%s %.80q", filepath.Dir(path), argv))
			}
		}
		if len(left) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("processes are left: %s", strings.Join(left, ", "))
		}
	}
}

// calls counts the agent's calls whose names start so.
func (j *job) calls(prefix string) int {
	log, _ := os.ReadFile(j.log)
	return len(slices.DeleteFunc(strings.Fields(string(log)), func(name string) bool { return !strings.HasPrefix(name, prefix) }))
}

// listSafe prints the calls whose results are on the branch, pinned, or needed by a call that has begun.
const listSafe = `
tips=$(git for-each-ref --format='%(objectname)' refs/dex/finished refs/heads)
git log --format=%B $tips | sed -n 's/^Dex-Task: /task-/p; s/^Dex-Fixes: .*/fix/p'
! git grep -q good $tips -- 2.txt || echo repair
! git grep -q resolved $tips -- shared.txt || echo resolve
! grep -q task "$CALLS" || echo plan
! grep -q fix "$CALLS" || echo first-review`

// checkPaidOnce checks that no call was made again once its result was safe.
func (j *job) checkPaidOnce() error {
	safe, err := j.sh(listSafe)
	for call, count := range j.paid {
		if j.calls(call) != count {
			err = errors.Join(err, fmt.Errorf("%s was paid for again", call))
		}
	}
	for call := range strings.FieldsSeq(safe) {
		j.paid[call] = j.calls(call)
	}
	return err
}
