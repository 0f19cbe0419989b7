# shellcheck shell=bash
# Messages and folders that the parts of nix-mirror share.

say() { printf 'nix-mirror: %s\n' "$*" >&2; }

# fail CAUSE [LINE...]
fail() {
  printf 'error: %s\n' "$1" >&2
  shift
  (($# == 0)) || printf '%s\n' "$@" | sed 's/^/  /' >&2
  exit 2
}

# Package indexes and unfinished downloads. Deleting it loses nothing.
mirror_cache=${INNOBENCH_MIRROR_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/innobench-mirror}
export mirror_cache
