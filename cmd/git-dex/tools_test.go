//go:build tools

package main

import "testing"

// TestTools runs the scripts that need real programs besides Go and git.
func TestTools(t *testing.T) { runScripts(t, "testdata/tools") }

func TestToolsInBoxes(t *testing.T) {
	runInBoxes(t, "testdata/tools", "workspace-lfs", "workspace-husky")
}
