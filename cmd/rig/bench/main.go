// Bench measures a fresh build of git-dex with a scripted agent, and prints one
// table. It exits with 1 if a target is missed. See docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"git-dex/cmd/rig"
)

// family is a set of related measurements. Each has a file, and gets a lab of its own.
type family struct {
	name    string
	measure func(*lab) []row
}

var families = []family{
	{"startup", startup},
	{"overhead", overhead},
	{"large", largeOverhead},
	{"run", reviewedRun},
	{"schedule", schedule},
	{"graphs", randomGraphs},
	{"interrupt", interrupt},
	{"day", workingDay},
	{"history", longHistory},
	{"batch", batch},
	{"memory", memory},
	{"push", push},
	{"sync", syncing},
	{"finalize", finalize},
	{"scale", scale},
	{"box", sshBox},
	{"web", web},
	{"fronts", fronts},
}

func main() {
	only := flag.String("only", "", "measure only the families whose name matches this regular expression")
	program := flag.String("program", "", "measure this git-dex, not a fresh build")
	keep := flag.Bool("keep", false, "keep the scratch directory")
	flag.Parse()
	if err := run(*only, *program, *keep); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only, program string, keep bool) error {
	if runtime.GOOS != "linux" {
		return errors.New("the benchmarks read /proc, so they need Linux")
	}
	chosen, err := choose(only)
	if err != nil {
		return err
	}
	dir, err := rig.Scratch("git-dex-bench-")
	if err != nil {
		return err
	}
	if keep {
		fmt.Fprintln(os.Stderr, "Working in", dir)
	} else {
		defer os.RemoveAll(dir)
	}
	if program == "" {
		program, err = rig.Build(dir)
	} else {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return err
	}
	var machine string
	if err := try(func() { machine = describeMachine(newLab(filepath.Join(dir, "machine"), program)) }); err != nil {
		return err
	}

	var rows []row
	for _, f := range chosen {
		fmt.Fprintln(os.Stderr, "Measuring", f.name)
		if failure := try(func() { rows = append(rows, f.measure(newLab(filepath.Join(dir, f.name), program))...) }); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s could not be measured: %w", f.name, failure))
		}
	}
	fmt.Printf("\n%s\n\n", machine)
	if missed := printTable(os.Stdout, rows); missed > 0 {
		err = errors.Join(err, fmt.Errorf("missed %d of the targets", missed))
	}
	return err
}

func choose(only string) ([]family, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	var chosen []family
	var names []string
	for _, f := range families {
		if names = append(names, f.name); pattern.MatchString(f.name) {
			chosen = append(chosen, f)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("-only %s matches none of %v", only, names)
	}
	return chosen, nil
}

// abandoned is the panic with which a measurement gives up, as a test does with Fatal.
type abandoned struct{ cause error }

func check(err error) {
	if err != nil {
		panic(abandoned{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// expect abandons a measurement whose work was not really done.
func expect[T comparable](what string, got, want T) {
	if got != want {
		check(fmt.Errorf("%s: got %v, want %v", what, got, want))
	}
}

// try returns the error with which measure gave up, if it did.
func try(measure func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case abandoned:
			err = reason.cause
		default:
			panic(reason)
		}
	}()
	measure()
	return nil
}
