#!/bin/sh
# The first process of the host that multi_user.py makes. It runs in that host's new namespaces.
set -eu
folder=$1

mount -t overlay overlay -o "lowerdir=$folder/etc:/etc" /etc
mount --bind "$folder/nix" /nix
mount --bind "$folder/cache" /var/cache
echo ready
sleep infinity &
wait
