package place

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"git-dex/gitx"
)

// The versions of Landlock's interface that brought what is used here.
const (
	abiRename   = 2
	abiTruncate = 3
	abiSignals  = 6
)

const (
	fileRights      = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	deviceRights    = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	directoryRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// keptCapabilities is what root needs for ordinary work on files, users and
// ports. None of them can mount, trace or reach the kernel.
var keptCapabilities = []struct {
	name string
	bit  uint
}{
	{"CAP_CHOWN", unix.CAP_CHOWN},
	{"CAP_DAC_OVERRIDE", unix.CAP_DAC_OVERRIDE},
	{"CAP_FOWNER", unix.CAP_FOWNER},
	{"CAP_FSETID", unix.CAP_FSETID},
	{"CAP_KILL", unix.CAP_KILL},
	{"CAP_SETGID", unix.CAP_SETGID},
	{"CAP_SETUID", unix.CAP_SETUID},
	{"CAP_SETFCAP", unix.CAP_SETFCAP},
	{"CAP_NET_BIND_SERVICE", unix.CAP_NET_BIND_SERVICE},
}

// landlockABI is the version of Landlock that the kernel has.
type landlockABI int

func probeLandlock(context.Context, environment) (sandbox, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return sandbox{}, errno
	}
	abi := landlockABI(version)
	if abi < abiRename {
		return sandbox{}, fmt.Errorf("ABI %d cannot move files between directories", abi)
	}
	description := fmt.Sprintf("landlock (ABI %d): writes are confined", abi)
	if abi < abiTruncate {
		description += " except truncation"
	}
	description += "; install bubblewrap to also hide keys and sockets and to guard agent settings"
	return sandbox{Landlock, description, abi.run}, nil
}

func (abi landlockABI) run(ctx context.Context, job job) (int, error) {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: directoryRights | deviceRights}
	if abi < abiTruncate {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= abiSignals {
		attributes.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return -1, fmt.Errorf("make a Landlock ruleset: %w", errno)
	}
	set := ruleset{os.NewFile(fd, "ruleset"), attributes.Handled_access_fs, job.rules.with(protected)}
	defer func() { _ = set.file.Close() }()
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", gitx.RealPath("/dev/shm")}
	for _, path := range append(devices, job.rules.with(writable)...) {
		if err := set.grant(path); err != nil {
			return -1, fmt.Errorf("open %q in the sandbox: %w", path, err)
		}
	}
	return runSupervised(ctx, job, Landlock, set.file)
}

type ruleset struct {
	file    *os.File
	handled uint64
	protect []string
}

// grant makes path writable. Landlock has no exceptions, so of a directory that
// holds a protected path only the other entries are granted.
func (r ruleset) grant(path string) error {
	if slices.Contains(r.protect, path) {
		return nil
	}
	if slices.ContainsFunc(r.protect, func(inner string) bool { return within(inner, path) }) {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if err := r.grant(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
		return nil
	}
	// With O_NOFOLLOW a symlink among those entries grants nothing at its target.
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // What is gone or out of reach needs no rule.
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: fileRights & r.handled, Parent_fd: int32(fd)}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = directoryRights & r.handled
	}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.file.Fd(), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// confineThread applies the ruleset at policyFD to this thread and what it starts.
func confineThread() error {
	// The command must not trace this thread, which shares memory with unconfined ones.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid tracing: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid new privileges: %w", err)
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return fmt.Errorf("read capabilities: %w", err)
	}
	var mask uint32
	for _, capability := range keptCapabilities {
		mask |= 1 << capability.bit
	}
	kept := [2]unix.CapUserData{{Effective: held[0].Effective & mask, Permitted: held[0].Permitted & mask}}
	if err := unix.Capset(&header, &kept[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, policyFD, 0, 0); errno != 0 {
		return fmt.Errorf("apply Landlock: %w", errno)
	}
	return nil
}
