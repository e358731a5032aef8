//go:build tools

package main

import "testing"

// TestTools runs the scripts that need real programs besides Go and git.
func TestTools(t *testing.T) { runScripts(t, "testdata/tools") }

func TestToolsInBoxes(t *testing.T) {
	runInBoxes(t, "testdata/tools", "workspace-lfs", "workspace-husky")
	runInBoxes(t, "testdata/script", "workspace-attributes", "workspace-git", "workspace-hooks", "workspace-sparse", "workspace-submodules",
		"setup-include", "setup-once", "parallel-resolve", "foreign-specs", "ledger-sha256", "ledger-shallow", "run-unusable")
}
