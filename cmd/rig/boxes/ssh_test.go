//go:build boxes && linux

package boxes_test

import (
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/boxes"
)

func init() { engines["ssh"] = startSSH }

func startSSH(t *testing.T, world *rig.World) engine {
	var hosts []*boxes.Host
	for _, name := range []string{"one", "two"} {
		host, err := boxes.NewHost(world, scratch(t), name, boxFiles)
		check(t, err)
		check(t, host.Start())
		hosts = append(hosts, host)
	}
	return engine{
		settings:  []string{"driver=ssh", "hosts=one two"},
		permanent: true,
		// A host outlives every run, so what counts is what runs on it.
		machines: func(*testing.T) (running []string) {
			for _, p := range processes() {
				line := strings.Join(p.argv, " ")
				if (p.hasRoot(hosts[0].Root) || p.hasRoot(hosts[1].Root)) && !strings.Contains(line, "sshd") {
					running = append(running, line)
				}
			}
			return running
		},
		// The host stays down, so the call must move to the other.
		kill: func(t *testing.T, call process) {
			for _, host := range hosts {
				if call.hasRoot(host.Root) {
					host.Kill()
					t.Cleanup(func() { check(t, host.Start()) })
					return
				}
			}
			t.Fatal("the call runs on no host")
		},
	}
}
