# build-node.sh FILES ETCD_IMAGE
# Runs in a chroot of the embedded node image, in its own namespaces, and changes the image to resemble kindest/node:
# no editor, no pager, no D-Bus, the etcd tag that kubeadm expects, and packed images in containerd.
set -eu
files=$1 etcd_image=$2
mount -t proc proc /proc
mount -t tmpfs tmpfs /run

pause=$(sed -n 's/^sandbox_image = "\(.*\)"/\1/p' /etc/containerd/config.toml)
cp -r "$files"/node/. /
chmod 755 /usr/local/bin/*
sed -i "s#PAUSE_IMAGE#$pause#" /kind/manifests/default-storage.yaml
mv /usr/local/sbin/boot /usr/local/lib/prepare-node
# As in the public image, this mount may fail on a rootless engine.
sed -i 's#^mount -o remount,ro /sys$#& || grep -qv 4294967295 /proc/self/uid_map#' /usr/local/lib/prepare-node
systemctl --quiet disable import-images
systemctl --quiet mask dbus.service dbus.socket

printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n' >/run/containerd.toml
containerd --config /run/containerd.toml --log-level error &
timeout 30 sh -c 'until [ -S /run/containerd/containerd.sock ]; do sleep 0.1; done'
for archive in /kind/images/*.tar; do ctr --namespace k8s.io images import --no-unpack "$archive"; done
ctr --namespace k8s.io images list --quiet | grep -qxF "$etcd_image"
kill $!
wait $! || true

for name in vi vim.tiny editor less pager busybox dig; do rm -f "/usr/bin/$name"; done
rm -r /kind/images "$files"
