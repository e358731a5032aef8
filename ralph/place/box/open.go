package box

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"git-dex/gitx/config"
	"git-dex/ralph/place"
)

// closeTime is how long an engine has to remove a machine.
const closeTime = time.Minute

// Options are what a Box needs of this computer.
type Options struct {
	// Env is the user's environment: the engine's programs get it, and forwarded variables come from it.
	Env []string
	// StateHome is the directory where live runs are told from dead ones.
	StateHome string
	// MaxTime, unless it is zero, limits a machine's set-up.
	MaxTime time.Duration
}

// Box is one process's use of a box's machines. Making it starts nothing.
type Box struct {
	Settings config.Box

	options   Options
	driver    Driver
	owner     string
	reaper    *reaper
	forwarded []string

	guard    sync.Mutex
	places   []*Place
	machines map[string]*sync.Mutex
}

// New checks the settings, and returns a Box that must be closed.
func New(settings config.Box, options Options) (*Box, error) {
	driver, err := NewDriver(settings, options.Env)
	if err != nil {
		return nil, err
	}
	b := &Box{Settings: settings, options: options, driver: driver, owner: newOwner(options.StateHome), machines: map[string]*sync.Mutex{}}
	b.reaper = &reaper{charter: charter{settings, b.owner, options.StateHome}, env: options.Env}
	for _, name := range settings.Forward {
		if value, set := place.Getenv(options.Env, name); set {
			b.forwarded = append(b.forwarded, name+"="+value)
		}
	}
	return b, nil
}

// redact takes the forwarded values out of a message. Short ones are no secrets, and would garble it.
func (b *Box) redact(message string) string {
	for _, pair := range b.forwarded {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= 8 {
			message = strings.ReplaceAll(message, value, "$"+name)
		}
	}
	return message
}

// Place returns the place of the workspace with this number, from 1. The name is that of its
// directory: no two places in use may share one, even on different computers.
func (b *Box) Place(slot int, name string) *Place {
	b.guard.Lock()
	defer b.guard.Unlock()
	p := &Place{box: b, slot: slot, name: name}
	b.places = append(b.places, p)
	return p
}

// Close closes all places at once, even if ctx is done.
func (b *Box) Close(ctx context.Context) error {
	b.guard.Lock()
	places := b.places
	b.guard.Unlock()
	failures := make([]error, len(places))
	var closing sync.WaitGroup
	for i, p := range places {
		closing.Go(func() { failures[i] = p.Close(ctx) })
	}
	closing.Wait()
	b.reaper.stop()
	return errors.Join(failures...)
}

func (b *Box) openMachine(ctx context.Context, slot int) (Machine, error) {
	if err := b.reaper.start(); err != nil {
		return nil, err
	}
	b.reaper.note(func(d *debts) { d.Opening++ })
	machine, err := b.driver.Open(ctx, Label{Owner: b.owner, Slot: slot})
	if err != nil && ctx.Err() != nil {
		// The engine may carry out the request all the same.
		return nil, context.Cause(ctx)
	} else if err != nil {
		b.reaper.note(func(d *debts) { d.Opening, d.Unsure = d.Opening-1, true })
		return nil, fmt.Errorf("open the box %s: %w", b.Settings.Name, err)
	}
	b.reaper.note(func(d *debts) { d.Opening, d.Machines = d.Opening-1, append(d.Machines, machine.ID()) })
	return machine, nil
}

func (b *Box) closeMachine(ctx context.Context, machine Machine) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
	defer cancel()
	if err := machine.Close(ctx); err != nil {
		return fmt.Errorf("remove %s: %w; try `git dex box prune %s`", machine.ID(), err, b.Settings.Name)
	}
	b.reaper.note(func(d *debts) {
		d.Machines = slices.DeleteFunc(d.Machines, func(id string) bool { return id == machine.ID() })
	})
	return nil
}

func (b *Box) lockMachine(id string) (unlock func()) {
	b.guard.Lock()
	if b.machines[id] == nil {
		b.machines[id] = &sync.Mutex{}
	}
	lock := b.machines[id]
	b.guard.Unlock()
	lock.Lock()
	return lock.Unlock
}

// Forwarded returns the KEY=VALUE pairs that commands get from here.
func (b *Box) Forwarded() []string { return b.forwarded }
