# shellcheck shell=bash
# Messages and folders that the parts of nix-mirror share.

say() { printf 'nix-mirror: %s\n' "$*" >&2; }

# fail CAUSE [LINE...]
fail() {
  printf 'error: %s\n' "$1" >&2
  shift
  (($# == 0)) || printf '%s\n' "$@" | sed '/^$/d; s/^/  /' >&2
  exit 2
}

# What to add to a message about a missing program.
sudo_advice() {
  # shellcheck disable=SC2016
  [[ -z ${SUDO_USER:-} ]] || echo 'sudo changes PATH. To keep yours, begin the command with: sudo env "PATH=$PATH"'
}

# This innobench in the store: only its own files, and not the results that may lie among them.
own_source() {
  SOURCE=$(realpath "${BASH_SOURCE[0]%/*}/../../modules/source.nix") \
    nix eval --raw --impure --expr '(import (/. + builtins.getEnv "SOURCE")).source'
}

# Package indexes and unfinished downloads. Deleting it loses nothing.
# Files are removed from it, so it is a folder of its own even within the one that a user names.
mirror_cache=${INNOBENCH_MIRROR_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}}/innobench-mirror
export mirror_cache
