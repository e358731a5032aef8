//go:build linux

// Stress kills git-dex at seeded moments of a whole job, and fills its disks at
// seeded sizes. It exits with 1 if a job does not then resume unharmed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"git-dex/cmd/rig"
)

var (
	seed    = flag.Uint64("seed", 1, "picks the moments and the sizes")
	kills   = flag.Int("kills", 200, "kill git-dex at least this many times")
	disks   = flag.Int("disks", 20, "run this many jobs on a disk that is too small")
	workers = flag.Int("workers", 2, "jobs at once")
	program = flag.String("program", "", "test this git-dex (an absolute path), not a fresh build")
	inside  = flag.String("inside", "", "internal: the scratch directory, once in a private mount namespace")
)

func main() {
	flag.Parse()
	step := enter
	if *inside != "" {
		step = stress
	}
	if err := step(); err != nil {
		fmt.Fprintln(os.Stderr, "stress:", err)
		os.Exit(1)
	}
}

// enter runs this program again where it may mount small disks that nothing else sees.
func enter() error {
	dir, err := os.MkdirTemp("", "git-dex-stress-")
	if err == nil && *program == "" {
		*program, err = rig.Build(dir)
	}
	if err != nil {
		return err
	}
	again := exec.Command("unshare", append([]string{"--map-root-user", "--mount", os.Args[0], "-inside", dir, "-program", *program}, os.Args[1:]...)...)
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	if err := again.Run(); err != nil {
		return fmt.Errorf("%w; the failed jobs are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}

func stress() error {
	size, err := measure(filepath.Join(*inside, "undisturbed"))
	if err != nil {
		return fmt.Errorf("the undisturbed job: %w", err)
	}
	return errors.Join(
		repeat("kills", *kills, func(dir string, _ int, random *rand.Rand) (int, error) { return killJob(dir, size, random) }),
		repeat("full disks", *disks, func(dir string, n int, random *rand.Rand) (int, error) { return starveJob(dir, n%2 == 0, random) }))
}

// repeat runs numbered jobs until they have met the wanted number of mishaps.
func repeat(mishap string, wanted int, job func(dir string, n int, random *rand.Rand) (mishaps int, err error)) error {
	var mu sync.Mutex
	var jobs, met, failed int
	var all sync.WaitGroup
	for range *workers {
		all.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for met < wanted && jobs < 10*wanted {
				jobs++
				n := jobs
				mu.Unlock()
				dir := filepath.Join(*inside, fmt.Sprint(strings.Fields(mishap)[0], "-", n))
				mishaps, err := job(dir, n, rand.New(rand.NewPCG(*seed, uint64(n))))
				if err == nil {
					err = os.RemoveAll(dir)
				}
				mu.Lock()
				if met += mishaps; err != nil {
					failed++
					fmt.Printf("FAIL %s, job %d: %v\n", mishap, n, err)
				} else {
					fmt.Printf("ok   %s, job %d: %d of %d\n", mishap, n, met, wanted)
				}
			}
		})
	}
	all.Wait()
	fmt.Printf("Seed %d: %d %s in %d jobs, of which %d failed\n", *seed, met, mishap, jobs, failed)
	if failed > 0 || met < wanted {
		return fmt.Errorf("the test of %s failed", mishap)
	}
	return nil
}
