package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// refused is `refused PATTERN ARGS...`: git dex must exit 2 with one message that matches, and leave every
// file as it was. That covers git's own files, HOME and the agent's log of calls.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	before := listFiles(ts)
	runDex(ts, false, append([]string{"2"}, args[1:]...))
	message := ts.ReadFile("stderr")
	if !regexp.MustCompile(args[0]).MatchString(message) {
		ts.Fatalf("the message does not match %q", args[0])
	}
	// Further lines of one message are indented.
	if starts := regexp.MustCompile(`(?m)^\S`).FindAllString(message, -1); len(starts) != 1 || ts.ReadFile("stdout") != "" {
		ts.Fatalf("there is more output than one message")
	}
	after := listFiles(ts)
	for path, state := range after {
		if before[path] != state {
			ts.Fatalf("%s was written", path)
		}
	}
	if len(after) != len(before) {
		ts.Fatalf("a file was removed")
	}
}

func listFiles(ts *testscript.TestScript) map[string]string {
	files, work := map[string]string{}, ts.Getenv("WORK")
	ts.Check(filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if name := strings.TrimPrefix(path, work); err == nil && entry.IsDir() {
			files[name] = "directory"
		} else if err == nil {
			files[name] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	}))
	return files
}
