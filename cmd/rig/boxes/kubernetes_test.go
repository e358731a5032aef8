//go:build boxes && linux

package boxes_test

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/boxes"
)

func init() { engines["kubernetes"] = startKubernetes }

//go:embed testdata/node.sh
var prepareNode string

// startKubernetes starts a cluster of one node, with a scheduler and no controller manager.
func startKubernetes(t *testing.T, world *rig.World) engine {
	bin, dir := installed(t, "kubernetes"), scratch(t)
	check(t, boxes.WriteRoot(filepath.Join(dir, "root"), boxFiles))
	output(t, world, "sh", "-ec", "PATH="+systemPath+"\n"+prepareNode, "sh", dir, image)
	check(t, world.Link("kubectl", bin+"/kubectl"))
	world.Setenv("KUBECONFIG", dir+"/kubeconfig")
	succeeds := func(argv ...string) {
		await(t, func() error { _, err := rig.Output(world.Command(dir, argv...)); return err })
	}

	const etcd = "http://127.0.0.1:2379"
	daemon(t, world, dir, "/usr/bin/containerd", "--config", "containerd.toml")
	daemon(t, world, dir, bin+"/etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd)
	daemon(t, world, dir, bin+"/kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=certs", "--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv",
		"--service-account-key-file=account.key", "--service-account-signing-key-file=account.key", "--service-account-issuer=dex",
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		"--kubelet-preferred-address-types=Hostname")
	succeeds("/usr/bin/ctr", "--address", dir+"/containerd.sock", "--namespace", "k8s.io", "images", "import", "--snapshotter", "native", "image.tar")
	succeeds("kubectl", "get", "--raw", "/readyz")
	daemon(t, world, dir, bin+"/kube-scheduler", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0")
	daemon(t, world, dir, bin+"/kubelet", "--config=kubelet.yaml", "--kubeconfig=kubeconfig", "--root-dir="+dir+"/kubelet",
		"--cert-dir="+dir+"/kubelet-certs", "--hostname-override=localhost", "--node-ip=192.0.2.1")
	succeeds("kubectl", "wait", "--for=condition=Ready", "node/localhost")
	output(t, world, "kubectl", "create", "namespace", "agents")

	pods := func(t *testing.T, args ...string) string {
		return output(t, world, append([]string{"kubectl", "--namespace=agents"}, args...)...)
	}
	return engine{
		settings: []string{
			"driver=kubernetes", "image=" + image, "namespace=agents", "cpus=50m", "memory=64Mi", "labels=team=tools",
			`pod={"spec": {"hostNetwork": true}}`, // The node has no other network.
		},
		machines: func(t *testing.T) []string { return strings.Fields(pods(t, "get", "pods", "--output=name")) },
		kill: func(t *testing.T, call process) {
			mounts, err := os.ReadFile(fmt.Sprintf("/proc/%d/mountinfo", call.pid))
			check(t, err)
			for line := range strings.Lines(pods(t, "get", "pods", "--no-headers", "--output=custom-columns=:.metadata.name,:.metadata.uid")) {
				if pod := strings.Fields(line); strings.Contains(string(mounts), pod[1]) {
					pods(t, "delete", "pod", pod[0], "--now")
					return
				}
			}
			t.Fatal("the call runs in no Pod")
		},
	}
}
