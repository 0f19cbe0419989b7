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
  if ! refusal=$(unshare "${namespaces[@]}" true 2>&1); then
    switch=
    for setting in kernel.apparmor_restrict_unprivileged_userns=1=0 kernel.unprivileged_userns_clone=0=1 \
      user.max_user_namespaces=0=15000; do
      IFS='=' read -r name denying allowing <<<"$setting"
      [[ $(cat "/proc/sys/${name//.//}" 2>/dev/null) != "$denying" ]] || switch="sudo sysctl -w $name=$allowing"
    done
    fail "this user can reach no Nix store" \
      "A store of their own needs a namespace, and that was refused: $refusal" "${switch:+To allow it, run: $switch}" \
      "Or set up the Nix daemon: sudo apt-get install nix-setup-systemd, and join the group nix-users."
  fi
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
