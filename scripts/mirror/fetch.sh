#!/usr/bin/env bash
# Downloads locked files and adds them to the store. A client that this host lacks is taken from nixpkgs.
# Each line of standard input is one file, as download.sh reads it.
set -euo pipefail
here=${BASH_SOURCE[0]%/*}
# shellcheck source=scripts/mirror/common.sh
source "$here/common.sh"

wanted=$(sort -u -k6,6)
mkdir -p "$mirror_cache"
work=$(mktemp -d "$mirror_cache/download.XXXXXX")
trap 'rm -rf "$work"' EXIT

# One at a time, or Nix warns that its database is busy.
add_to_store() { flock "$mirror_cache/store.lock" nix-store --add-fixed "$@" >/dev/null; }

# Sets download to the command that runs download.sh with this client.
choose_downloader() {
  local client=$1 lack answer
  download=("$BASH" "$here/download.sh")
  lack=$("$BASH" "$here/clients.sh" lack "$client")
  [[ -n $lack ]] || return 0
  say "$lack, so taking one from nixpkgs"
  # nix-mirror has turned off the binary cache and the sandbox's shell, and nixpkgs needs both.
  answer=$(
    NIX_CONFIG=$(sed '0,/^substituters =$/{//d}' <<<"${NIX_CONFIG:-}" | sed '0,/^sandbox-paths =$/{//d}') \
      flock "$mirror_cache/store.lock" nix build --no-write-lock-file --out-link "$mirror_cache/nixpkgs-$client" \
      "path:$(own_source)#downloaders.$client" 2>&1 </dev/null
  ) || fail "$lack, and Nix cannot get one from nixpkgs" \
    "Nix says: $(grep -A 4 'error:' <<<"$answer" | sed -E 's/^ *(error:)? *//; /^$/d' | tail -n 4)" \
    "nixpkgs needs internet access and Nix 2.18 or newer. Without them, use Debian and install micromamba." "$(sudo_advice)"
  download=("$(realpath "$mirror_cache/nixpkgs-$client")/bin/innobench")
}

fetch_lock() {
  local lock=$1 source=$2 lines
  lines=$(awk -v lock="$lock" '$1 == lock' <<<"$wanted")
  say "fetching $(wc -l <<<"$lines") locked file(s) of $lock from $source"
  cd "$(mktemp -d "$work/lock.XXXXXX")"
  "${download[@]}" <<<"$lines"
  if [[ $lock == seed ]]; then add_to_store --recursive sha256 ./*; else add_to_store sha256 ./*; fi
}

# The two clients work side by side, each on one lock at a time, also across calls.
fetch_all() {
  local client=$1 lock source download=()
  while read -r lock source; do
    [[ $client == "$([[ $source == conda-forge ]] && echo conda || echo apt)" ]] || continue
    ((${#download[@]})) || choose_downloader "$client"
    (
      flock 9
      fetch_lock "$lock" "$source"
    ) 9>"$mirror_cache/$client.lock"
  done < <(cut -d ' ' -f 1,2 <<<"$wanted" | sort -u)
}

# Nothing flows through this pipe. Unlike background jobs, both of its sides hear Ctrl-C.
fetch_all apt | fetch_all conda
