// Command git-dex turns a request into checked, reviewed commits. Git runs it as `git dex`.
package main

import (
	"os"
	"runtime/debug"

	"git-dex/cmd"
	"git-dex/ralph/place"
	"git-dex/ralph/place/box"
)

func main() {
	place.Helper()
	box.Helper()
	// git-dex mostly waits for other programs, so it can spare time to keep its heap small.
	debug.SetGCPercent(50)
	os.Exit(cmd.Main(os.Args[1:]))
}
