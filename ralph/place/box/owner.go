package box

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// Use says whether anyone still needs a machine.
type Use string

// The uses. A run holds a file lock while it lives, which only its own computer can see.
const (
	Live      Use = "live"
	Abandoned Use = "abandoned"
	Elsewhere Use = "elsewhere"
)

// Listed is a machine that exists.
type Listed struct {
	Box string `json:"box"`
	Instance
	Use Use `json:"use"`
	// Removed says that Prune removed it.
	Removed bool `json:"removed,omitempty"`
}

// computer starts the name of each owner whose lock is in this state directory.
func computer(stateHome string) string {
	host, _ := os.Hostname()
	sum := sha256.Sum256([]byte(host + "\n" + stateHome))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:5])
}

func newOwner(stateHome string) string { return computer(stateHome) + randomName(7) }

func ownerFile(stateHome, owner string) string {
	return filepath.Join(stateHome, "box-owners", owner)
}

// markLive takes the lock that tells Prune to spare the owner's machines.
func markLive(stateHome, owner string) (*flock.Flock, error) {
	lock := flock.New(ownerFile(stateHome, owner))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	return lock, lock.Lock()
}

func (b *Box) useOf(owner string) Use {
	if !strings.HasPrefix(owner, computer(b.options.StateHome)) {
		return Elsewhere
	}
	lock := flock.New(ownerFile(b.options.StateHome, owner), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); free || errors.Is(err, fs.ErrNotExist) {
		return Abandoned
	}
	return Live
}

// List returns the machines that any git-dex has opened with this engine, and that still exist.
func (b *Box) List(ctx context.Context) ([]Listed, error) {
	instances, err := b.driver.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the machines of the box %s: %w", b.Settings.Name, err)
	}
	var listed []Listed
	for _, instance := range instances {
		listed = append(listed, Listed{Box: b.Settings.Name, Instance: instance, Use: b.useOf(instance.Owner)})
	}
	slices.SortFunc(listed, func(a, b Listed) int { return strings.Compare(a.ID, b.ID) })
	return listed, nil
}

// Prune removes the abandoned machines and, if asked, those of other computers. It returns all that it saw.
func (b *Box) Prune(ctx context.Context, elsewhere bool) ([]Listed, error) {
	listed, err := b.List(ctx)
	if err != nil {
		return nil, err
	}
	var removing errgroup.Group
	removing.SetLimit(8)
	for i, machine := range listed {
		if machine.Use == Abandoned || machine.Use == Elsewhere && elsewhere {
			removing.Go(func() error {
				if err := b.driver.Remove(ctx, machine.ID); err != nil {
					return fmt.Errorf("remove %s: %w", machine.ID, err)
				}
				listed[i].Removed = true
				return nil
			})
		}
	}
	return listed, removing.Wait()
}
