# shellcheck shell=busybox disable=SC2154
# The guest's first process. The kernel's command line sets $harness and $timeout, unless the boot is only a trial.
# scripts/innobench/server/vm/ reads the lines that begin with "innobench:".
set -eu
trap 'poweroff -f' EXIT
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
ln -s /proc/self/fd /dev/fd
for module in /modules/*; do insmod "$module"; done
echo "innobench: booted"
[ -n "${harness:-}" ] || exit 0

mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 store /nix/store
if ! mount -t ext4 -o noatime,errors=panic /dev/vda /data || [ "$(cat /sys/fs/ext4/vda/errors_count)" != 0 ]; then
  echo "innobench: the disk is damaged"
  exit 1
fi

# There is no route to anywhere else, and QEMU would pass nothing on.
hostname innobench
ip link set lo up
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up

# What modules/bench-host.nix sets on a host.
echo 1048576 >/proc/sys/fs/aio-max-nr
echo 4194304 >/proc/sys/fs/file-max
echo 4194304 >/proc/sys/kernel/pid_max
echo 262144 >/proc/sys/kernel/threads-max
echo 8192 >/proc/sys/net/core/somaxconn
echo 8192 >/proc/sys/net/ipv4/tcp_max_syn_backlog
ulimit -u 262144

# The port is announced a moment after its driver is loaded.
until port=$(grep -l agent /sys/class/virtio-ports/*/name 2>/dev/null); do sleep 0.01; done
port=${port%/name}
export HOME=/data INNOBENCH_CACHE=/data NO_COLOR=1
"$harness/bin/innobench" agent --guest --timeout "$timeout" <>"/dev/${port##*/}" >&0
sync
