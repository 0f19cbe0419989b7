#!/bin/sh
# The first process of each host that two_hosts.py makes. It runs in that host's new namespaces.
set -eu
role=$1
folder=$2

hostname "$role"
ip link set lo up

if [ "$role" = client ]; then
  # ssh takes the home directory from here, so the machine's own ~/.ssh is never read.
  mount --bind "$folder/passwd" /etc/passwd
  echo ready
  exec sleep infinity
fi

mount -t tmpfs -o mode=755 tmpfs /nix # in memory, since writing and deleting 20,000 files would take longer than the tests
mount --bind "$folder/home" /home
mount --bind "$folder/cache" /var/cache
mount --bind "$folder/etc" /etc
for private in /run /tmp /var/tmp; do
  mount -t tmpfs tmpfs "$private"
done
mkdir -p /run/sshd /run/lock
chmod 1777 /run/lock

nix-store --init
nix-daemon &
"$3" -D -e -f /etc/ssh/sshd_config &
until [ -s /run/sshd.pid ] && [ -S /nix/var/nix/daemon-socket/socket ]; do
  kill -0 $!
  sleep 0.05
done
echo ready
wait
