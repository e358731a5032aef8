package place

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// shellSupervisor is process 1 of the sandbox, so the kernel ends all the rest
// when it exits. A shell starts faster than this program would. Its background
// job watches the lifeline, which covers the moments before --die-with-parent
// takes hold, and keeps killing in case the command has yet to start. The
// command is in the foreground, or it would inherit an ignored SIGINT.
const shellSupervisor = `[ $$ = 1 ] || exit
trap '' HUP INT QUIT TERM
{ while read -r _; do kill -TERM -1; done; while :; do kill -KILL -1; done; } <&3 >/dev/null 2>&1 4>&- &
trap : HUP INT QUIT TERM
echo ` + startedMark + ` >&2
(exec "$@" 2>&4 3<&- 4>&-)
exit $?`

// bubblewrap is the path of bwrap.
type bubblewrap string

func probeBubblewrap(ctx context.Context, env environment) (sandbox, error) {
	program, err := env.with("PATH="+env.get("PATH")+":/usr/bin").lookPath("bwrap", "")
	if err != nil {
		return sandbox{}, fmt.Errorf("bwrap: %w", err)
	}
	wrap := bubblewrap(program)
	trial := job{Command: Command{Argv: []string{"/bin/sh", "-c", ":"}, Dir: "/"}}
	_, err = wrap.launch(ctx, trial, []string{"--perms", "1777", "--tmpfs", "/dev/shm"})
	return sandbox{Bubblewrap, "bubblewrap: writes are confined, keys and sockets hidden, /tmp and processes private", wrap.run}, err
}

func (b bubblewrap) run(ctx context.Context, job job) (int, error) {
	for _, path := range job.rules.with(frozen) {
		release, err := holdPlace(path)
		if err != nil {
			return -1, fmt.Errorf("make %q read-only: %w", path, err)
		}
		defer release()
	}
	return b.launch(ctx, job, mounts(job))
}

func (b bubblewrap) launch(ctx context.Context, job job, mounts []string) (int, error) {
	options := []string{
		"--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session", "--chdir", job.Dir,
		"--ro-bind", "/", "/", "--proc", "/proc",
	}
	if job.Access.Bare {
		options = append(options, "--dev-bind", os.DevNull, os.DevNull, "--dev-bind", "/dev/urandom", "/dev/urandom")
	} else {
		options = append(options, "--dev", "/dev")
	}
	if os.Geteuid() == 0 {
		// Root needs no capability to write kernel settings.
		options = append(options, "--ro-bind", "/proc/sys", "/proc/sys", "--cap-drop", "ALL")
		for _, capability := range keptCapabilities {
			options = append(options, "--cap-add", capability.name)
		}
	}
	options = append(options, mounts...)
	// The environment applies only inside: LD_PRELOAD must not reach bwrap itself.
	for _, pair := range job.env {
		key, value, _ := strings.Cut(pair, "=")
		options = append(options, "--setenv", key, value)
	}
	policy, err := optionsFile(options)
	if err != nil {
		return -1, fmt.Errorf("pass options to bwrap: %w", err)
	}
	defer func() { _ = policy.Close() }()

	supervisor := append([]string{"/bin/sh", "-c", shellSupervisor, "dex-supervisor"}, job.Argv...)
	if slices.ContainsFunc(job.env, upsetsShell) {
		self, err := os.Executable()
		if err != nil {
			return -1, fmt.Errorf("find this program: %w", err)
		}
		supervisor = supervisorArgv(self, Off, job)
	}
	argv := append([]string{"bwrap", "--args", strconv.Itoa(policyFD), "--"}, supervisor...)
	return launcher{string(b), argv, environment{}, policy}.run(ctx, job)
}

// upsetsShell reports whether a shell would drop the variable or obey it.
func upsetsShell(pair string) bool {
	key, _, _ := strings.Cut(pair, "=")
	const letters, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz", "0123456789"
	return strings.Trim(key, letters+digits) != "" || strings.IndexAny(key, digits) == 0 || key == "SHELLOPTS"
}

// optionsFile keeps the options, and so the environment, out of the process list.
func optionsFile(options []string) (*os.File, error) {
	fd, err := unix.MemfdCreate("bwrap-options", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "bwrap-options")
	if _, err := file.WriteAt([]byte(strings.Join(options, "\x00")+"\x00"), 0); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// mounts turns a job's rules into bwrap's options.
func mounts(job job) []string {
	var options []string
	var mirrored bool
	if !job.Access.Bare {
		options, mirrored = privateTmp(job)
	}
	// A mount point cannot be renamed.
	job.rules.set(job.rules.pinned(), writable)
	var seal []string
	hide := func(path, at string) {
		if isDir(path) {
			options, seal = append(options, "--tmpfs", at), append(seal, "--remount-ro", at)
		} else {
			options = append(options, "--ro-bind", os.DevNull, at)
		}
	}
	for _, path := range job.rules.paths() {
		switch rule := job.rules[path]; {
		case rule == hidden:
			hide(path, path)
			if rest, inTmp := strings.CutPrefix(path, "/tmp/"); inTmp && mirrored {
				hide(path, filepath.Join(hostTmp, rest))
			}
		case rule == writable && within(path, "/dev"):
			options = append(options, "--dev-bind-try", path, path)
		case rule == writable:
			options = append(options, "--bind-try", path, path)
		case job.rules.at(filepath.Dir(path)) != readable || within(path, "/dev"):
			options = append(options, "--ro-bind-try", path, path)
		}
	}
	return append(options, seal...)
}
