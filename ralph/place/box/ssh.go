package box

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"git-dex/gitx/config"
)

// sshHosts spreads the workspaces over hosts that exist already, so it has nothing to list or remove.
type sshHosts struct {
	client  client
	hosts   []string
	options []string
}

func newSSH(settings config.Box, env []string) (Driver, error) {
	if len(settings.Hosts) == 0 {
		return nil, missingKey(settings, "hosts", "HOST")
	}
	options, err := splitKey(settings, "options", settings.Options)
	return &sshHosts{client{env}, settings.Hosts, options}, err
}

// Open connects to the slot's host or, failing that, to the next that answers.
func (s *sshHosts) Open(ctx context.Context, label Label) (Machine, error) {
	dir, err := os.MkdirTemp("", "dex-ssh-")
	if err != nil {
		return nil, err
	}
	var failures []error
	for i := range s.hosts {
		machine := &sshMachine{driver: s, host: s.hosts[(label.Slot-1+i)%len(s.hosts)], dir: dir}
		if _, err = s.client.output(ctx, machine.ssh("--", machine.host, "true")...); err == nil {
			return machine, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(append(failures, os.RemoveAll(dir))...)
}

func (s *sshHosts) List(context.Context) ([]Instance, error) { return nil, nil }

func (s *sshHosts) Remove(context.Context, string) error { return nil }

// sshMachine is one connection, which all its commands share.
type sshMachine struct {
	driver    *sshHosts
	host, dir string
}

func (m *sshMachine) ssh(args ...string) []string {
	return slices.Concat([]string{"ssh"}, m.driver.options, []string{
		"-T", "-o", "BatchMode=yes", "-o", "ForwardAgent=no", "-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=15",
		// What the user's own logins forward, such as a signing agent's socket, is not for agents.
		"-o", "ClearAllForwardings=yes", "-o", "ForwardX11=no", "-o", "RemoteCommand=none",
		"-o", "ControlMaster=auto", "-o", "ControlPersist=30", "-S", filepath.Join(m.dir, "s"),
	}, args)
}

func (m *sshMachine) ID() string { return m.host }

func (m *sshMachine) Exec(ctx context.Context, argv []string, streams Streams) error {
	return m.driver.client.stream(ctx, m.ssh("--", m.host, quoteAll(argv)), streams)
}

func (m *sshMachine) Close(ctx context.Context) error {
	// This fails if the connection has ended by itself.
	_, _ = m.driver.client.output(ctx, m.ssh("-O", "exit", "--", m.host)...)
	return os.RemoveAll(m.dir)
}
