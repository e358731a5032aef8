//go:build boxes && linux

package boxes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/boxes"
)

func init() { engines["podman"] = startPodman }

const image = "localhost/dex:test"

const containersConf = `[containers]
cgroups = "disabled"
netns = "none"
default_ulimits = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "crun"
`

func startPodman(t *testing.T, world *rig.World) engine {
	dir := scratch(t)
	check(t, boxes.WriteRoot(filepath.Join(dir, "root"), boxFiles))
	check(t, rig.Files{"containers.conf": containersConf}.Write(dir))
	check(t, rig.Files{"podman": "#!/bin/sh\nPATH=" + systemPath + " CONTAINERS_CONF=" + dir + "/containers.conf exec podman \"$@\"\n"}.Write(world.Bin))
	// These mounts are the namespace's own. crun rejects a machine with both versions of cgroups.
	output(t, world, "sh", "-ec", "PATH="+systemPath+`
		for dir in /var/lib /var/tmp /dev/shm; do mount -t tmpfs tmpfs $dir; done
		! mountpoint -q /sys/fs/cgroup/unified || umount /sys/fs/cgroup/unified`)
	output(t, world, "sh", "-c", `tar -C "$0/root" -c . | podman import --quiet - "$1"`, dir, image)
	return containerEngine(world, "podman")
}

func containerEngine(world *rig.World, client string) engine {
	return engine{
		settings: []string{"driver=" + client, "image=" + image},
		machines: func(t *testing.T) []string {
			return strings.Fields(output(t, world, "podman", "ps", "--all", "--quiet"))
		},
		kill: func(t *testing.T, call process) { output(t, world, "podman", "kill", hostname(t, call)) },
	}
}

// hostname is a container's id.
func hostname(t *testing.T, p process) string {
	name, err := os.ReadFile(p.path("/etc/hostname"))
	check(t, err)
	return strings.TrimSpace(string(name))
}
