#!/usr/bin/env bash
# Downloads files of one lock into the current folder, and checks their hashes. It needs no Nix, so a build can run it.
# Each line of standard input is one file: LOCK SOURCE NAME VERSION BUILD FILE SHA256.
set -euo pipefail
here=${BASH_SOURCE[0]%/*}
# shellcheck source=scripts/mirror/common.sh
source "$here/common.sh"

lines=$(cat)
read -r lock source _ <<<"$lines"
mkdir -p "$mirror_cache"
log=$(mktemp "$mirror_cache/client.XXXXXX")
trap 'rm -f "$log"' EXIT

client() { "$BASH" "$here/clients.sh" "$@" >"$log" 2>&1 </dev/null; }

# gone REGISTRY [PACKAGE...]. scripts/innobench/catalogue/gone.py reads this message.
gone() {
  local named=${2:-a package}
  (($# < 3)) || named+=" and $(($# - 2)) more"
  fail "$1 no longer has $named, which the lock $lock pins" \
    "To pin what it has now, run this in a checkout on Debian with micromamba: scripts/nix-mirror refresh ${lock#*/}"
}

# unreachable REGISTRY: a client's own refusal is passed on as it is.
unreachable() {
  if [[ $(head -c 6 "$log") == error: ]]; then
    cat "$log" >&2
    exit 2
  fi
  fail "cannot download from $1" "$(grep -m 3 -E '^E: |Download error' "$log" || grep -v '^\s*$' "$log" | tail -n 5)" \
    "Check this machine's network and proxy, then run this again."
}

# The locked packages that the client's errors name, each with its version. $1 is the pattern of an error.
named_in() {
  local name version file errors
  errors=$(grep -E "$1" "$log") || return 0
  while read -r _ _ name version _ file _; do
    [[ $errors != *[\ \'/]"$name"[\ \'_=$'\n']* && $errors != *" $name" && $errors != *"/$file"* ]] || echo "$name $version"
  done <<<"$lines"
}

# download_anew SPECIFICATION...: with a new index, from each address in turn. Debian moves a suite that has ended to an
# archive, which is among nixpkgs' addresses.
download_anew() {
  local addresses address lacking=() trouble=
  read -ra addresses <<<"${INNOBENCH_DEBIAN_MIRROR:-${nixpkgs_debian_mirrors:-}}"
  for address in "${addresses[@]:-}"; do
    if INNOBENCH_DEBIAN_MIRROR=$address client apt-get "$source" update --error-on=any; then
      ! client apt-get "$source" download "$@" || return 0
      ((${#lacking[@]})) || mapfile -t lacking < <(named_in "^E: .*(was not found|Unable to locate|Can't (find|select)| 404 )")
    elif grep -q ' 404 ' "$log"; then
      continue
    fi
    trouble=${trouble:-$(cat "$log")}
  done
  ((${#lacking[@]} == 0)) || gone "Debian $source" "${lacking[@]}"
  [[ -n $trouble ]] || fail "cannot download from Debian $source: the mirror does not have that suite" \
    "Debian moves a suite that has ended to its archive. Name a mirror that has it in INNOBENCH_DEBIAN_MIRROR."
  echo "$trouble" >"$log"
  unreachable "Debian $source"
}

download_debian() {
  local name version build file specs=() files=()
  while read -r _ _ name version build file _; do
    specs+=("$name=$version")
    files+=("${name}_${version/:/%3a}_$build.deb" "$file")
  done <<<"$lines"
  # An index from an earlier call usually still serves.
  client apt-get "$source" download "${specs[@]}" || download_anew "${specs[@]}"
  set -- "${files[@]}"
  while (($#)); do
    [[ $1 == "$2" ]] || mv -- "$1" "$2"
    shift 2
  done
}

# The index may have moved on to another of Debian's revisions, which holds the same archive of the vendor.
download_source() {
  local name version file
  read -r _ _ name version _ file _ <<<"$lines"
  [[ $version != *-* ]] || name+="=$version"
  client apt-source "$source" update --error-on=any || unreachable "Debian $source"
  client apt-source "$source" source --only-source --tar-only --download-only "$name" || true
  [[ -f $file ]] || gone "Debian $source" "$file"
  find . -type f ! -name "$file" -delete
}

download_conda() {
  local name version build file specs=() files=() lacking found
  while read -r _ _ name version build file _; do
    specs+=("$name==$version=$build")
    files+=("$file")
  done <<<"$lines"
  if ! client conda --no-deps --download-only "${specs[@]}"; then
    # Without an index, every package seems to be missing.
    ! grep -qiE 'download error|not loaded' "$log" || unreachable conda-forge
    mapfile -t lacking < <(named_in 'does not exist|^  - \S+==|\b404\b')
    ((${#lacking[@]})) || unreachable conda-forge
    gone conda-forge "${lacking[@]}"
  fi
  for file in "${files[@]}"; do
    found=$(find "$mirror_cache/conda" -type f -name "$file" -print -quit)
    [[ -n $found ]] || gone conda-forge "$file"
    mv "$found" "$file"
    rm -rf "${found%.conda}" "${found%.tar.bz2}"
  done
}

if [[ $source == conda-forge ]]; then
  download_conda
elif [[ $lock == sources/* ]]; then
  download_source
else
  download_debian
fi

while read -r _ _ _ _ _ file sha256; do
  read -r actual _ < <(sha256sum "$file")
  [[ $actual == "$sha256" ]] || fail "$file does not have the hash that the lock $lock pins" \
    "locked:  $sha256" "fetched: $actual" \
    "The file was not used. Either the mirror or modules/mirror/locks/$lock.json was altered:" \
    "restore the lock from git, or try another mirror."
done <<<"$lines"

# The first build has nothing to unpack with, so this one package becomes a folder with its program.
if [[ $lock == seed ]]; then
  file=$(echo *.deb)
  dpkg-deb --extract "$file" unpacked
  rm "$file"
  mkdir "$file"
  mv "$(find unpacked -type f -name busybox -path '*/bin/*')" "$file"
  rm -r unpacked
fi
