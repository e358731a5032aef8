package boxes

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"git-dex/cmd/rig"
)

// Host is a machine with a real sshd. It has its own files and processes, and its
// own network, which holds only a loopback device. Starting one needs root.
type Host struct {
	// Name is what the world's ssh knows it by, and Root is its file system.
	Name, Root string

	dir string
	cmd *exec.Cmd
}

const bootScript = `hostname "$1" && ip link set lo up && mount --rbind /dev "$2/dev" && mount -t proc proc "$2/proc" &&
exec chroot "$2" /bin/sh -c '/usr/sbin/sshd -D -e -f /etc/sshd_config; exit'`

const serverConfig = `ListenAddress 127.0.0.1
HostKey /etc/key
AuthorizedKeysFile /etc/key.pub
StrictModes no
UsePAM no
PasswordAuthentication no
PidFile /run/sshd.pid
`

const clientConfig = `Host %[1]s
	User root
	IdentityFile %[2]s/etc/key
	IdentitiesOnly yes
	UserKnownHostsFile %[3]s/known_hosts
	HostName 127.0.0.1
	HostKeyAlias %[1]s
`

// clientScript runs ssh in the network of the host that it names. A relay would add delays of its own.
const clientScript = `#!/bin/sh
for word; do
	if [ -e "$HOME/.ssh/$word.dir/net" ]; then
		exec /usr/bin/nsenter --net="$HOME/.ssh/$word.dir/net" /usr/bin/ssh -F "$HOME/.ssh/config" "$@"
	fi
done
echo 'ssh: the host is down' >&2
exit 255
`

// NewHost makes a host with the files in dir, and gives the world an ssh that
// reaches it and reads none of this machine's configuration.
func NewHost(world *rig.World, dir, name string, files rig.Files) (*Host, error) {
	h := &Host{Name: name, Root: filepath.Join(dir, "root"), dir: dir}
	// Recent versions split the server into several programs.
	parts, _ := filepath.Glob("/usr/lib/openssh/sshd-*")
	if err := WriteRoot(h.Root, files, append(parts, "/usr/sbin/sshd")...); err != nil {
		return nil, err
	}
	key := filepath.Join(h.Root, "etc", "key")
	if _, err := rig.Output(exec.Command("/usr/bin/ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)); err != nil {
		return nil, err
	}
	public, err := os.ReadFile(key + ".pub")
	return h, errors.Join(err,
		rig.Files{"root/etc/sshd_config": serverConfig, "known_hosts": name + " " + string(public)}.Write(dir),
		rig.Files{
			".ssh/config":            fmt.Sprintf("Include %s/.ssh/*.host\n", world.Home),
			".ssh/" + name + ".host": fmt.Sprintf(clientConfig, name, h.Root, dir),
		}.Write(world.Home),
		os.Symlink(dir, filepath.Join(world.Home, ".ssh", name+".dir")),
		rig.Files{"ssh": clientScript}.Write(world.Bin))
}

// Start boots the host, and returns when it listens.
func (h *Host) Start() error {
	log, err := os.Create(filepath.Join(h.dir, "sshd.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	listening := filepath.Join(h.Root, "run", "sshd.pid")
	_ = os.Remove(listening)
	h.cmd = exec.Command("/usr/bin/setpriv", "--pdeathsig", "KILL",
		"unshare", "--net", "--mount", "--pid", "--ipc", "--uts", "--fork", "--kill-child", "sh", "-c", bootScript, "sh", h.Name, h.Root)
	h.cmd.Env, h.cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}, log
	if err := h.cmd.Start(); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(listening); err == nil {
			return os.Symlink(fmt.Sprintf("/proc/%d/ns/net", h.cmd.Process.Pid), filepath.Join(h.dir, "net"))
		}
	}
	h.Kill()
	said, _ := os.ReadFile(log.Name())
	return fmt.Errorf("sshd did not start (it needs root):\n%s", said)
}

// Kill cuts the host's power. Its files stay, and it can be started again.
func (h *Host) Kill() {
	_ = os.Remove(filepath.Join(h.dir, "net"))
	_ = h.cmd.Process.Kill()
	_ = h.cmd.Wait()
}
