package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// describeMachine names what the figures depend on. The load shows whether the machine was quiet.
func describeMachine(l *lab) string {
	load, _, _ := strings.Cut(string(must(os.ReadFile("/proc/loadavg"))), " ")
	return fmt.Sprintf("%s, %d cores, %.0f GB, load %s; %s, %s, %s",
		cmp.Or(procField("/proc/cpuinfo", "model name"), runtime.GOARCH), runtime.NumCPU(),
		float64(procBytes("/proc/meminfo", "MemTotal"))/1e9, load,
		l.run(l.Home, "uname", "-sr").stdout, l.run(l.Home, "git", "version").stdout, l.run(l.Home, "bwrap", "--version").stdout)
}

// procField returns the value of a "name: value" line, or "" if the line or the process is gone.
func procField(path, name string) string {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(path, name string) int64 {
	kibibytes, _ := strconv.ParseInt(strings.TrimSuffix(procField(path, name), " kB"), 10, 64)
	return kibibytes << 10
}
