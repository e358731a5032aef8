// Demo shows one whole git-dex job in a scratch repository, with a scripted
// agent in place of a model. It needs only Go and git.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/scenario"

	"github.com/kballard/go-shellquote"
)

const introduction = `The agent in this demo is scripted (cmd/rig/scenario/agent.sh): no model is called.
It breaks a test and leaves a bug, both on purpose. git-dex, git and the Go tests
are real, and run with a private HOME and PATH.`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	fmt.Println(introduction)
	world, err := newWorld()
	if err != nil {
		return err
	}
	repo, err := scenario.InitRepo(world)
	if err != nil {
		return err
	}
	defer fmt.Println("\nThe repository is", repo)

	for _, argv := range [][]string{
		{"git", "config", "dex.agent.scripted.command", "scripted-agent"},
		{"git", "config", "dex.cli", "scripted"},
		{"git", "dex", "-y", scenario.Request},
		{"git", "--no-pager", "log", "--stat", "main.."},
		{"git", "--no-pager", "log", "--oneline", "dex/ledger"},
	} {
		fmt.Println("\n$", shellquote.Join(argv...))
		cmd := world.Command(repo, argv...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", shellquote.Join(argv...), err)
		}
	}
	return nil
}

func newWorld() (*rig.World, error) {
	dir, err := os.MkdirTemp("", "git-dex-demo-")
	if err != nil {
		return nil, err
	}
	// The scripted agent needs sh and the POSIX tools, even if PATH names only Go and git.
	if err := os.Setenv("PATH", os.Getenv("PATH")+":/usr/bin:/bin"); err != nil {
		return nil, err
	}
	world, err := rig.NewWorldWithoutBubblewrap(dir, "go")
	if err != nil {
		return nil, err
	}
	if err := world.Allow("bwrap"); err != nil && !errors.Is(err, exec.ErrNotFound) {
		return nil, err
	}
	for _, key := range []string{"TERM", "NO_COLOR"} {
		world.Setenv(key, os.Getenv(key))
	}
	_, err = rig.Build(world.Bin)
	return world, errors.Join(err, rig.Files{"scripted-agent": scenario.Agent}.Write(world.Bin))
}
