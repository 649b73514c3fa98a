#!/busybox sh
# shellcheck shell=dash
# The guest's first program. Its root is /files over the first disk, both read-only, and /files/start is what it runs.
set -e
/busybox mkdir -p /bin /proc /sys /dev /first /root
/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in /modules/*; do insmod "$module"; done
mount -t squashfs -o ro /dev/vda /first
mount -t overlay -o ro,nosuid,lowerdir=/files:/first overlay /root
for folder in proc sys dev; do mount --move "/$folder" "/root/$folder"; done
cd /root
mount -t tmpfs -o size=90% tmpfs tmp
mount -t tmpfs tmpfs image
mount -t cgroup2 cgroup2 sys/fs/cgroup
echo +cpu +memory +pids > sys/fs/cgroup/cgroup.subtree_control
ln -s /proc/self/fd dev/fd
# Unlike switch_root, this keeps /files. A plain chroot would forbid user namespaces.
mount --move . /
exec chroot . /busybox sh -e /start
