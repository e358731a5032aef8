package ralph

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/place/box"
	"git-dex/ralph/workspace"
)

// boxes is an engine's use of the box that dex.box names. No machine is opened until one is needed.
type boxes struct {
	box *box.Box
	// There is one pool, so that the machine that was asked for its CLIs goes on to do the work.
	pool func() (*workspace.Pool, error)
	clis func() ([]string, error)
	// opened is the pool, once it is made.
	opened *workspace.Pool
}

func (e *Engine) openBoxes(stateHome string) error {
	if e.Settings.Box == "" {
		return nil
	}
	if batch := e.options.batch; batch != nil {
		e.boxes = batch.host.boxes
		return nil
	}
	settings, err := e.Settings.BoxNamed(e.Settings.Box)
	if err != nil {
		return err
	}
	b := &boxes{}
	if b.box, err = box.New(settings, box.Options{Env: e.Repo.Env, StateHome: stateHome, MaxTime: e.Settings.MaxTime}); err != nil {
		return err
	}
	b.pool = sync.OnceValues(func() (_ *workspace.Pool, err error) {
		b.opened, err = e.openBoxPool(e.lifetime, b.box)
		return b.opened, err
	})
	b.clis = sync.OnceValues(func() ([]string, error) {
		pool, err := b.pool()
		if err != nil {
			return nil, err
		}
		return pool.Programs(e.lifetime, agent.Names())
	})
	e.boxes = b
	return nil
}

func (e *Engine) openBoxPool(ctx context.Context, machines *box.Box) (*workspace.Pool, error) {
	name := ledger.Digest(machines.Settings.Name)[:8]
	pool, err := e.newPool(ctx, filepath.Join(e.StateDir, "workspaces-"+name))
	if err != nil {
		return nil, err
	}
	// Another computer may use the same host, for a repository at the same path.
	computer, _ := os.Hostname()
	prefix := ledger.Digest(computer, pool.Dir)[:12]
	pool.Boxes = &workspace.Boxes{
		Name: machines.Settings.Name, Identity: fmt.Sprintf("%+v", machines.Settings),
		New: func(slot int) workspace.Box { return machines.Place(slot, fmt.Sprintf("%s-%d", prefix, slot)) },
	}
	pool.Template, err = pool.Template.Abroad(ctx)
	return pool, err
}

// agentSurroundings is where the agents' CLIs are, and the variables that they get from here.
func (e *Engine) agentSurroundings() (*agent.Box, []string) {
	b := e.boxes
	if b == nil {
		return nil, e.Repo.Env
	}
	has := func(name string) (bool, error) {
		found, err := b.clis()
		return slices.Contains(found, name), err
	}
	return &agent.Box{Name: b.box.Settings.Name, Has: has}, b.box.Forwarded()
}

func (e *Engine) closeBoxes() {
	if e.boxes == nil {
		return
	}
	if pool := e.boxes.opened; pool != nil {
		pool.Close()
	}
	if err := e.boxes.box.Close(context.Background()); err != nil {
		e.Emit.Warnf("%v", err)
	}
}
