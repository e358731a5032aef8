package main

import (
	"os"
	"os/exec"
	"testing"
)

func TestReferenceIsCurrent(t *testing.T) {
	want, err := exec.Command(program, "man", "--markdown").Output()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../docs/commands.md")
	if err != nil || string(got) != string(want) {
		t.Errorf("docs/commands.md is behind the help texts; run `make reference` (read error: %v)", err)
	}
}
