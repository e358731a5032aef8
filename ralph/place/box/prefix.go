package box

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx/config"
)

// prefix drives any engine that has a command line. Its templates are lists of words, in which
// {id} is the machine's name. Only exec is needed; without open, all places share one machine.
type prefix struct {
	client   client
	settings config.Box
	// exec gets the command as further words, or as one quoted word in place of {command}.
	// list prints text in which the names of the machines occur.
	open, exec, close, list []string
}

func newPrefix(settings config.Box, env []string) (Driver, error) {
	p := &prefix{client: client{env}, settings: settings}
	var failures [4]error
	p.open, failures[0] = splitKey(settings, "open", settings.Open)
	p.exec, failures[1] = splitKey(settings, "exec", settings.Exec)
	p.close, failures[2] = splitKey(settings, "close", settings.Close)
	p.list, failures[3] = splitKey(settings, "list", settings.List)
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	if len(p.exec) == 0 {
		return nil, missingKey(settings, "exec", "'ENGINE exec -i {id}'")
	}
	if len(p.open) > 0 && len(p.close) == 0 {
		return nil, missingKey(settings, "close", "'ENGINE remove {id}'")
	}
	return p, nil
}

// newMachineName returns a name that every engine accepts, and that tells the owner.
func newMachineName(label Label) string {
	return fmt.Sprintf("dex-%s-%d-%s", label.Owner, label.Slot, randomName(4))
}

// instancesIn finds the names of machines in an engine's listing.
func instancesIn(listing string) []Instance {
	var found []Instance
	for _, match := range regexp.MustCompile(`\bdex-([a-z0-9]{1,12})-\d+-[a-z2-7]{4}\b`).FindAllStringSubmatch(listing, -1) {
		if instance := (Instance{ID: match[0], Owner: match[1]}); !slices.Contains(found, instance) {
			found = append(found, instance)
		}
	}
	return found
}

func (p *prefix) fill(template []string, id string, more ...string) []string {
	s := p.settings
	replacer := strings.NewReplacer(append(more, "{id}", id, "{image}", s.Image, "{namespace}", s.Namespace,
		"{cpus}", s.CPUs, "{memory}", s.Memory, "{ttl}", strconv.Itoa(int(s.TTL.Seconds())))...)
	argv := make([]string, len(template))
	for i, word := range template {
		argv[i] = replacer.Replace(word)
	}
	return argv
}

func (p *prefix) Open(ctx context.Context, label Label) (Machine, error) {
	machine := &prefixMachine{driver: p, id: p.settings.Name, slot: strconv.Itoa(label.Slot)}
	if len(p.open) == 0 {
		return machine, nil
	}
	machine.id = newMachineName(label)
	if _, err := p.client.output(ctx, p.fill(p.open, machine.id, "{slot}", machine.slot)...); err != nil {
		// It may be half made.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
		defer cancel()
		_ = machine.Close(ctx)
		return nil, err
	}
	return machine, nil
}

func (p *prefix) List(ctx context.Context) ([]Instance, error) {
	if len(p.list) == 0 {
		return nil, nil
	}
	listing, err := p.client.output(ctx, p.fill(p.list, "")...)
	return instancesIn(listing), err
}

func (p *prefix) Remove(ctx context.Context, id string) error {
	if len(p.open) == 0 {
		return nil
	}
	_, err := p.client.output(ctx, p.fill(p.close, id)...)
	if err != nil && len(p.list) > 0 {
		left, listErr := p.List(ctx)
		if listErr == nil && !slices.ContainsFunc(left, func(instance Instance) bool { return instance.ID == id }) {
			return nil
		}
	}
	return err
}

type prefixMachine struct {
	driver   *prefix
	id, slot string
}

func (m *prefixMachine) ID() string { return m.id }

func (m *prefixMachine) Exec(ctx context.Context, argv []string, streams Streams) error {
	words := m.driver.fill(m.driver.exec, m.id, "{slot}", m.slot, "{command}", quoteAll(argv))
	if !strings.Contains(strings.Join(m.driver.exec, " "), "{command}") {
		words = append(words, argv...)
	}
	return m.driver.client.stream(ctx, words, streams)
}

func (m *prefixMachine) Close(ctx context.Context) error { return m.driver.Remove(ctx, m.id) }
