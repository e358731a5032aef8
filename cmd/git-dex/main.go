// Command git-dex turns a request into checked, reviewed commits. Git runs it as `git dex`.
package main

import (
	"os"

	"git-dex/cmd"
	"git-dex/ralph/place"
	"git-dex/ralph/place/box"
)

func main() {
	place.Helper()
	box.Helper()
	os.Exit(cmd.Main(os.Args[1:]))
}
