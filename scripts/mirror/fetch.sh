#!/usr/bin/env bash
# Downloads locked files, checks their hashes and adds them to the store.
# Each line of standard input is one file: LOCK SOURCE NAME VERSION BUILD FILE SHA256.
set -euo pipefail
here=${BASH_SOURCE[0]%/*}
# shellcheck source=scripts/mirror/common.sh
source "$here/common.sh"

wanted=$(sort -u -k6,6)
mkdir -p "$mirror_cache"
work=$(mktemp -d "$mirror_cache/download.XXXXXX")
trap 'rm -rf "$work"' EXIT

client() { "$BASH" "$here/clients.sh" "$@" >"$log" 2>&1 </dev/null; }

# give_up CAUSE LINE...: a client's own refusal is passed on as it is.
give_up() {
  if [[ $(head -c 6 "$log") == error: ]]; then
    cat "$log" >&2
    exit 2
  fi
  fail "$1" "$(grep -v '^\s*$' "$log" | tail -n 6)" "${@:2}"
}

dropped() {
  give_up "the mirror no longer has a package that the lock $1 pins" \
    "In a checkout, pin what it has now with: scripts/nix-mirror refresh ${1#*/}"
}

unreachable() { give_up "cannot download from $1" "Check that $2 works on this machine, then run this again."; }

# download_debian LOCK SUITE, with the lock's lines on standard input.
download_debian() {
  local name version build file specs=() files=()
  while read -r _ _ name version build file _; do
    specs+=("$name=$version")
    files+=("${name}_${version/:/%3a}_$build.deb" "$file")
  done
  # An index from an earlier call usually still serves.
  if ! client apt-get "$2" download "${specs[@]}"; then
    client apt-get "$2" update --error-on=any || unreachable "Debian $2" "\`apt-get update\`"
    if ! client apt-get "$2" download "${specs[@]}"; then
      ! grep -qE 'was not found|Unable to locate|404 ' "$log" || dropped "$1"
      unreachable "Debian $2" "\`apt-get download\`"
    fi
  fi
  set -- "${files[@]}"
  while (($#)); do
    [[ $1 == "$2" ]] || mv -- "$1" "$2"
    shift 2
  done
}

# The index may have moved on to another of Debian's revisions, which holds the same archive of the vendor.
download_source() {
  local name version file
  read -r _ _ name version _ file _
  [[ $version != *-* ]] || name+="=$version"
  client apt-source "$2" update --error-on=any || unreachable "Debian $2" "\`apt-get update\`"
  client apt-source "$2" source --only-source --tar-only --download-only "$name" || true
  [[ -f $file ]] || dropped "$1"
  find . -type f ! -name "$file" -delete
}

download_conda() {
  local name version build file specs=() files=()
  while read -r _ _ name version build file _; do
    specs+=("$name==$version=$build")
    files+=("$file")
  done
  if ! client conda --no-deps --download-only "${specs[@]}"; then
    ! grep -qE 'does not exist|PackagesNotFound' "$log" || grep -qiE 'download error|not loaded' "$log" || dropped "$1"
    unreachable conda-forge "\`micromamba search -c conda-forge python\`"
  fi
  for file in "${files[@]}"; do
    name=$(find "$mirror_cache/conda" -type f -name "$file" -print -quit)
    [[ -n $name ]] || dropped "$1"
    mv "$name" "$file"
    rm -rf "${name%.conda}" "${name%.tar.bz2}"
  done
}

# One at a time, or Nix warns that its database is busy.
add_to_store() { flock "$mirror_cache/store.lock" nix-store --add-fixed "$@" >/dev/null; }

fetch_lock() {
  local lock=$1 source=$2 lines file sha256 actual
  lines=$(awk -v lock="$lock" '$1 == lock' <<<"$wanted")
  say "fetching $(wc -l <<<"$lines") locked file(s) of $lock from $source"
  cd "$(mktemp -d "$work/lock.XXXXXX")"
  log=$PWD.log
  if [[ $source == conda-forge ]]; then
    download_conda "$lock" <<<"$lines"
  elif [[ $lock == sources/* ]]; then
    download_source "$lock" "$source" <<<"$lines"
  else
    download_debian "$lock" "$source" <<<"$lines"
  fi
  while read -r _ _ _ _ _ file sha256; do
    read -r actual _ < <(sha256sum "$file")
    [[ $actual == "$sha256" ]] || fail "$file does not have the hash that the lock $lock pins" \
      "locked:  $sha256" "fetched: $actual" \
      "The file was not used. Either the mirror or modules/mirror/locks/$lock.json was altered:" \
      "restore the lock from git, or try another mirror."
  done <<<"$lines"
  if [[ $lock == seed ]]; then
    file=$(echo *.deb)
    dpkg-deb --extract "$file" unpacked
    rm "$file"
    mkdir "$file"
    mv "$(find unpacked -type f -name busybox -path '*/bin/*')" "$file"
    add_to_store --recursive sha256 "$file"
  else
    add_to_store sha256 ./*
  fi
}

# The two clients work side by side, each on one lock at a time, also across calls.
fetch_all() {
  local client=$1 lock source
  while read -r lock source; do
    [[ $client == "$([[ $source == conda-forge ]] && echo conda || echo apt)" ]] || continue
    (
      flock 9
      fetch_lock "$lock" "$source"
    ) 9>"$mirror_cache/$client.lock"
  done < <(cut -d ' ' -f 1,2 <<<"$wanted" | sort -u)
}

# Nothing flows through this pipe. Unlike background jobs, both of its sides hear Ctrl-C.
fetch_all apt | fetch_all conda
