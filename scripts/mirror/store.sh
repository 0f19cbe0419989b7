#!/usr/bin/env bash
# store.sh ROOT COMMAND...: runs the command in a mount namespace where ROOT/nix is /nix.
# Nix's own `--store ROOT` shows the store only to the program that `nix run` starts, and may chroot it, after which
# neither bwrap nor the build of an engine can make a namespace.
set -euo pipefail
# shellcheck source=scripts/mirror/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

if [[ $1 != --inside ]]; then
  mkdir -p "$1"/nix/{store,var/nix} || fail "cannot create a Nix store in $1" "Choose another folder with --store DIR."
  namespaces=(--mount)
  ((EUID == 0)) || namespaces+=(--user --map-root-user)
  unshare "${namespaces[@]}" true || fail "this user may not create the namespace that a store of their own needs" \
    "Allow user namespaces (sysctl kernel.unprivileged_userns_clone=1), or set up the Nix daemon:" \
    "apt-get install nix-setup-systemd, and join the group nix-users."
  exec unshare "${namespaces[@]}" "$BASH" "$0" --inside "$EUID" "$(id -g)" "$(realpath "$1")" "${@:2}"
fi

user=$2 group=$3 root=$4
shift 4
if [[ -d /nix ]]; then
  mount --bind "$root/nix" /nix
else
  # There is nowhere to mount it, so / is rebuilt with one more folder.
  top=$root/top
  mkdir -p "$top"
  mount -t tmpfs -o mode=755 tmpfs "$top"
  mount --make-unbindable "$top"
  for entry in /*; do
    if [[ -L $entry ]]; then
      cp -P "$entry" "$top"
    elif [[ -d $entry ]]; then
      mkdir "$top$entry"
      mount --rbind "$entry" "$top$entry"
    fi
  done
  mkdir "$top/nix" "$top/.old"
  mount --bind "$root/nix" "$top/nix"
  mount --make-private "$top"
  PATH=$PATH:/usr/sbin:/sbin pivot_root "$top" "$top/.old"
  cd "$PWD"
  umount --lazy /.old
fi
((user == 0)) || set -- unshare --user --map-user="$user" --map-group="$group" "$@"
exec "$@"
