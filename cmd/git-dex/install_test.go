//go:build tools

package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"git-dex/cmd/rig"
)

// user is someone with Go, git and man, who has not installed git-dex yet.
type user struct {
	*rig.World
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Parallel()
	world, err := rig.NewWorld(t.TempDir(), "go", "man", "groff", "grotty", "nroff", "troff", "preconv", "tbl", "col")
	if err != nil {
		t.Fatal(err)
	}
	return user{world, t}
}

func (u user) install(env ...string) (string, error) {
	u.t.Helper()
	installer, err := u.Installer(env...)
	if err != nil {
		u.t.Fatal(err)
	}
	output, err := installer.CombinedOutput()
	return string(output), err
}

// follow runs the export lines that install.sh printed, then the command.
func (u user) follow(advice, command string) string {
	u.t.Helper()
	exports := regexp.MustCompile(`(?m)^  export .*\n`).FindAllString(advice, -1)
	output, err := rig.Output(u.Command(u.Home, "sh", "-c", strings.Join(exports, "")+command))
	if err != nil {
		u.t.Fatalf("%v\nafter:\n%s", err, advice)
	}
	return output
}

func (u user) want(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestInstallInHome(t *testing.T) {
	u := newUser(t)
	bin := filepath.Join(u.Home, ".local/bin")
	u.Setenv("PATH", bin+":"+u.Bin)
	output, err := u.install()
	if err != nil || strings.Contains(output, "export") {
		t.Fatalf("%v:\n%s", err, output)
	}
	u.want(u.follow(output, "git dex --help"), "GIT-DEX(1)", "git dex plan", "--base-ref")
	if warnings := u.follow(output, "man --warnings git-dex 2>&1 >/dev/null"); warnings != "" {
		t.Errorf("man warns:\n%s", warnings)
	}

	// A build that fails leaves the installed program, and nothing beside it.
	output, err = u.install("GOMODCACHE=" + u.Temp)
	if err == nil {
		t.Errorf("the build passed:\n%s", output)
	}
	u.want(u.follow("", "git dex --version"), "git-dex")
	if entries, _ := os.ReadDir(bin); len(entries) != 1 {
		t.Errorf("%s holds %v", bin, entries)
	}
}

func TestInstallAdviceWorks(t *testing.T) {
	u := newUser(t)
	u.Setenv("MANPATH", u.Temp)
	output, err := u.install("PREFIX=~/Jo's $tools/")
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	u.want(output, u.Home+"/Jo's $tools/bin is not on PATH", "man does not find the page")
	u.want(u.follow(output, "git dex --help"), "GIT-DEX(1)")
}

func TestInstallNamesOlderCopy(t *testing.T) {
	u := newUser(t)
	err := rig.Files{"git-dex": "#!/bin/sh\necho old"}.Write(u.Bin)
	output, failure := u.install("PREFIX=relative")
	if err := errors.Join(err, failure); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	u.want(output, "another copy first, "+u.Bin+"/git-dex", "Installed "+u.Home+"/relative/bin/git-dex")
	u.want(u.follow(output, "git dex --version"), "git-dex")
}

func TestInstallRefuses(t *testing.T) {
	u := newUser(t)
	for setting, message := range map[string]string{
		"PREFIX=.gitconfig": "cannot write to " + u.Home + "/.gitconfig/bin",
		"PATH=" + u.Temp:    "git is not on PATH",
	} {
		output, err := u.install(setting)
		if err == nil {
			t.Errorf("it succeeded with %s", setting)
		}
		u.want(output, message)
	}
}
