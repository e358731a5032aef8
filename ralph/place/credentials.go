package place

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"git-dex/gitx"
)

// credentialPaths lists, canonical and sorted, the keys that exist here and the
// sockets of services that would act for a command outside its sandbox.
func credentialPaths(env environment) []string {
	paths := []string{
		env.get("SSH_AUTH_SOCK"),
		"/var/run/docker.sock", "/run/docker.sock", "/run/docker", "/run/podman", "/run/containerd", "/run/k3s/containerd",
	}
	if os.Geteuid() == 0 {
		paths = append(paths, "/run/systemd/private", "/run/dbus/system_bus_socket")
	}
	for _, keys := range []string{env.expandHome("~/.ssh"), env.expandHome("~/.gnupg"), env.get("GNUPGHOME")} {
		paths = append(append(paths, keys), linksIn(keys)...)
	}
	for _, name := range []string{".docker/run", ".docker/desktop", ".colima", ".orbstack/run", ".rd/docker.sock", ".1password/agent.sock"} {
		paths = append(paths, env.expandHome("~/"+name))
	}
	if runtimeDir := cmp.Or(env.get("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid())); exists(runtimeDir) {
		for _, name := range []string{
			"bus", "systemd", "gnupg", "keyring", "gcr", "ssh-agent.socket", "openssh_agent",
			"docker.sock", "docker", "podman", "containerd", "containerd-rootless",
		} {
			paths = append(paths, filepath.Join(runtimeDir, name))
		}
	}
	for _, key := range []string{"DOCKER_HOST", "CONTAINER_HOST", "CONTAINERD_ADDRESS"} {
		paths = append(paths, strings.TrimPrefix(env.get(key), "unix://"))
	}
	if _, bus, ok := strings.Cut(env.get("DBUS_SESSION_BUS_ADDRESS"), "unix:path="); ok {
		bus, _, _ = strings.Cut(bus, ",")
		paths = append(paths, bus)
	}

	var found []string
	for _, path := range paths {
		if !filepath.IsAbs(path) || !exists(path) {
			continue
		}
		// People set these to /dev/null to switch them off.
		if path = gitx.RealPath(path); path != os.DevNull {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return found
}

// linksIn lists the files in dir that are symlinks: a dotfile manager keeps
// the real keys elsewhere.
func linksIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var links []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Type() == os.ModeSymlink && !isDir(path) {
			links = append(links, path)
		}
	}
	return links
}
