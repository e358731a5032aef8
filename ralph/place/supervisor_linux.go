package place

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func candidates() []candidate {
	return []candidate{{Bubblewrap, probeBubblewrap}, {Landlock, probeLandlock}}
}

// ownProgram names this program in a way that outlasts an upgrade of its file.
func ownProgram() (string, error) {
	const self = "/proc/self/exe"
	_, err := os.Lstat(self)
	return self, err
}

// startAdopting starts the command so that its orphans become this process's children.
func startAdopting(apply Mechanism, start func() (int, error)) (pid int, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("become a subreaper: %w", err)
	}
	if apply != Landlock {
		return start()
	}
	// Only a throwaway thread is confined, so the supervisor stays out of the
	// command's reach. The first lock keeps that from being the main thread.
	runtime.LockOSThread()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = confineThread(); err == nil {
			pid, err = start()
		}
	}()
	<-done
	return pid, err
}

// signalDescendants signals every process below this one, and reports whether it reached a live one.
func signalDescendants(_ int, signal syscall.Signal) (reached bool) {
	children := map[int][]int{}
	zombies := map[int]bool{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The state and the parent follow the name, which may hold anything.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
			zombies[pid] = string(fields[0]) == "Z"
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		reached = syscall.Kill(pid, signal) == nil && !zombies[pid] || reached
		queue = append(queue, children[pid]...)
		delete(children, pid)
	}
	return reached
}

// endDescendants kills and reaps until no child is left, or only ones that
// cannot be signalled, such as a daemon that sudo started.
func endDescendants(main int) {
	for misses := 0; misses < 20; {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid > 0 {
			misses = 0
			continue
		}
		if !signalDescendants(main, syscall.SIGKILL) {
			misses++
		}
		time.Sleep(time.Millisecond)
	}
}
