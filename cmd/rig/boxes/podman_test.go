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

func init() { engines["podman"], engines["docker"] = startPodman, startDocker }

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
		for dir in /var/lib /dev/shm; do mount -t tmpfs tmpfs $dir; done
		! mountpoint -q /sys/fs/cgroup/unified || umount /sys/fs/cgroup/unified`)
	output(t, world, "sh", "-c", `tar -C "$0/root" -c . | podman import --quiet - "$1"`, dir, image)
	return containerEngine(world, "podman")
}

// startDocker gives Docker's client podman's service to talk to.
func startDocker(t *testing.T, world *rig.World) engine {
	startPodman(t, world)
	dir := scratch(t)
	check(t, world.Link("docker", installed(t, "docker")+"/docker"))
	world.Setenv("DOCKER_HOST", "unix://"+dir+"/socket")
	daemon(t, world, dir, "podman", "system", "service", "--time=0", "unix://"+dir+"/socket")
	await(t, func() error { _, err := rig.Output(world.Command(dir, "docker", "ps")); return err })
	docker := containerEngine(world, "docker")
	docker.settings = append(docker.settings, "options=--network none")
	return docker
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

// installed returns the directory of programs that .ci/tools made under that name.
func installed(t *testing.T, name string) string {
	bin, err := filepath.Abs("../../../.tools/" + name + "/bin")
	check(t, err)
	if _, err := os.Stat(bin); err != nil {
		t.Fatalf("%v; run .ci/tools, which installs it", err)
	}
	return bin
}

// hostname is a container's id.
func hostname(t *testing.T, p process) string {
	name, err := os.ReadFile(p.path("/etc/hostname"))
	check(t, err)
	return strings.TrimSpace(string(name))
}
