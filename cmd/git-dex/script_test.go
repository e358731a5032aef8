package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"

	"git-dex/cmd/rig"
	"git-dex/gitx"
)

// program is the git-dex under test. Its directory also holds those of the scripts, and goes when all tests have ended.
var program string

func TestMain(m *testing.M) {
	dir, err := rig.Scratch("git-dex-test-")
	if err == nil {
		program, err = rig.Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	removeQuickly(dir)
	os.Exit(code)
}

// removeQuickly removes the scripts' directories side by side, since each mostly waits for the disk.
func removeQuickly(dir string) {
	scripts, _ := filepath.Glob(filepath.Join(dir, "*", "script-*"))
	var removals errgroup.Group
	removals.SetLimit(32)
	for _, script := range scripts {
		removals.Go(func() error { return os.RemoveAll(script) })
	}
	_, _ = removals.Wait(), os.RemoveAll(dir)
}

// TestScript runs testdata/script. See testdata/README.md.
func TestScript(t *testing.T) { runScripts(t, "testdata/script") }

type worldKey struct{}

func runScripts(t *testing.T, dir string) { testscript.Run(t, scriptParams(t, dir)) }

// runInBoxes runs scripts that were written for this machine with the box of testdata/box.sh as the default.
func runInBoxes(t *testing.T, dir string, names ...string) {
	params := scriptParams(t, "")
	for _, name := range names {
		params.Files = append(params.Files, filepath.Join(dir, name+".txtar"))
	}
	params.Setup = func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		use := exec.Command("sh", "-ec", `sh "$TESTDATA/box.sh" use; git config --global dex.box sh`)
		use.Env = env.Vars
		return use.Run()
	}
	testscript.Run(t, params)
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	root, err := os.MkdirTemp(filepath.Dir(program), "")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		WorkdirRoot:         root,
		Dir:                 dir,
		Setup:               setUp,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"dex": runDex, "calls": countCalls, "await": await, "tools": allowTools, "capture": capture, "refused": refused, "sarif": validSARIF,
		},
		Condition: gitAtLeast,
	}
}

// newWorld makes a private machine in dir, with git-dex installed and the scripted agent chosen.
func newWorld(dir string) (*rig.World, error) {
	world, err := rig.NewWorld(filepath.Join(dir, "world"))
	if err != nil {
		return nil, err
	}
	agent, err := filepath.Abs("testdata/agent.sh")
	if err != nil {
		return nil, err
	}
	tools, err := filepath.Abs("../../.tools")
	if err != nil {
		return nil, err
	}
	log := filepath.Join(dir, "log")
	world.Setenv("GIT_TEST_FSYNC", "0") // No test cuts the power.
	world.Setenv("TOOLS", tools)
	world.Setenv("TESTDATA", filepath.Dir(agent))
	world.Setenv("WORK", dir)
	world.Setenv("LOG", log)
	settings := fmt.Sprintf("[dex]\n\tcli = scripted\n\tretries = 0\n\tsandboxAllow = %s\n[dex \"agent.scripted\"]\n\tcommand = %s\n",
		gitx.QuoteConfig(log), gitx.QuoteConfig(". '"+agent+"'"))
	return world, errors.Join(world.Link("git-dex", program), rig.Files{"calls": ""}.Write(log), world.Configure(settings))
}

func setUp(env *testscript.Env) error {
	world, err := newWorld(env.WorkDir)
	if err != nil {
		return err
	}
	env.Vars, env.Values[worldKey{}] = world.Env(), world
	env.Cd = filepath.Join(env.WorkDir, "repo")
	return world.InitRepo(env.Cd, rig.Files{"start.txt": "start\n"})
}

// runDex is `dex CODE ARGS...`: git dex must exit with exactly that code.
func runDex(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec("git", append([]string{"dex"}, args[1:]...)...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("git dex exited with %d, not %d", got, want)
	}
}

// countCalls is `calls N [PATTERN]`: that many lines of the agent's log of calls must match.
func countCalls(ts *testscript.TestScript, _ bool, args []string) {
	log, pattern := ts.ReadFile(filepath.Join(ts.Getenv("LOG"), "calls")), "."
	if len(args) > 1 {
		pattern = args[1]
	}
	if got := len(regexp.MustCompile(`(?m)^(?:`+pattern+`).*\n`).FindAllString(log, -1)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d calls match %q, not %s:\n%s", got, pattern, args[0], log)
	}
}

// await is `await FILE`: it waits for the file to exist.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}

// allowTools is `tools NAME...`: it puts real programs on the PATH, and fails if one is missing.
func allowTools(ts *testscript.TestScript, _ bool, args []string) {
	world := ts.Value(worldKey{}).(*rig.World)
	ts.Check(world.Allow(args...))
	for _, pair := range world.Env() {
		if key, value, _ := strings.Cut(pair, "="); ts.Getenv(key) == "" {
			ts.Setenv(key, value)
		}
	}
}

// capture is `capture NAME [PATTERN]`: it sets a variable to the last stdout, or to the pattern's first group there.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(value)
		if match == nil {
			ts.Fatalf("stdout has no match for %q", args[1])
		}
		value = match[1]
	}
	ts.Setenv(args[0], value)
}

// gitAtLeast is the condition [git:2.N], for features that the oldest supported git lacks.
func gitAtLeast(condition string) (bool, error) {
	var want, have int
	if _, err := fmt.Sscanf(condition, "git:2.%d", &want); err != nil {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	git := os.Getenv("DEX_TEST_GIT")
	if git == "" {
		git = "git"
	}
	version, err := exec.Command(git, "version").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(version), "git version 2.%d", &have)
	}
	return have >= want, err
}
