# Prepares a private mount namespace, and the directory $1, for a Kubernetes node.
# $1/root becomes the image named $2.
cd "$1"

# The kubelet rewrites sysctls and cgroups, which are the real machine's. So it gets them
# read-only, with plain files that already hold the values it insists on.
mount --bind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
for setting in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1; do
	file=sysctl-$(basename "${setting%=*}")
	echo "${setting#*=}" >"$file"
	mount --bind "$file" "/proc/sys/${setting%=*}"
done
for dir in $(awk '$2 ~ "^/sys/fs/cgroup" { print $2 }' /proc/mounts); do mount -o remount,bind,ro "$dir"; done
for dir in /var/lib /var/log /opt /usr/libexec; do mount -t tmpfs tmpfs $dir; done
mount --make-rshared /
ip addr add 192.0.2.1/32 dev lo

tar -C root -cf layer.tar .
cat >config.json <<END
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "config": {"Env": ["PATH=/usr/bin:/bin"], "Cmd": ["sleep", "86400"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -d' ' -f1)"]}}
END
echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$2\"], \"Layers\": [\"layer.tar\"]}]" >manifest.json
tar -cf image.tar manifest.json config.json layer.tar

printf '#!/bin/sh\nexec runc --rootless=true "$@"\n' >runc
chmod +x runc
mkdir cni
echo '{"cniVersion": "0.3.1", "name": "lo", "plugins": [{"type": "loopback"}]}' >cni/lo.conflist
cat >containerd.toml <<END
version = 2
root = "$1/containerd-root"
state = "$1/containerd-state"
[grpc]
address = "$1/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
sandbox_image = "$2"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$1/cni"
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "$1/runc" }
END

cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
containerRuntimeEndpoint: unix://$1/containerd.sock
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
enforceNodeAllocatable: []
oomScoreAdj: 0
cgroupsPerQOS: false
failSwapOn: false
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
evictionHard: {memory.available: "0%"}
imageGCHighThresholdPercent: 100
resolvConf: ""
END

ssh-keygen -q -t ecdsa -m PEM -N '' -f account.key
echo 'test-token,admin,1,system:masters' >tokens.csv
cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:6443", insecure-skip-tls-verify: true}}]
users: [{name: admin, user: {token: test-token}}]
END
