#!/usr/bin/env bash
# Runs the machine's own package clients with private state, so that its installed packages stay as they are.
#   clients.sh apt-get|apt-cache SUITE ARGUMENT...
#   clients.sh apt-source SUITE ARGUMENT...    apt-get, with the index of source packages
#   clients.sh conda ARGUMENT...
set -euo pipefail
# shellcheck source=scripts/mirror/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# debian_mirror [ENDING]: where this machine gets the suites whose names end so.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
    awk -v suites="^(bullseye|bookworm|trixie|forky|sid|(old|un)?stable|testing)${1:-}\$" \
      '$3 == "main" && $2 ~ suites && !found++ { print $1 }'
}

run_apt() {
  local program=$1 suite=$2 state=$mirror_cache/apt/$2
  local keyring=${INNOBENCH_DEBIAN_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}
  local kind=deb
  [[ $program != apt-source ]] || program=apt-get kind=deb-src state+=-source
  shift 2
  command -v apt-get >/dev/null || fail "apt-get is missing, and the mirror package set needs Debian's packages" \
    "Run this on Debian. With internet access, plain \`nix\` needs no mirror."
  if [[ $1 == update ]]; then
    local address=${INNOBENCH_DEBIAN_MIRROR:-$(debian_mirror)}
    [[ -n $address ]] || fail "apt has no source for Debian's main archive" \
      "Set INNOBENCH_DEBIAN_MIRROR to the address of your Debian mirror."
    [[ -r $keyring ]] || fail "$keyring is missing, so Debian's signatures cannot be checked" \
      "Install the package debian-archive-keyring, or name the keyring in INNOBENCH_DEBIAN_KEYRING."
    mkdir -p "$state"/{lists/partial,cache,empty}
    : >"$state/status"
    echo "$kind [arch=amd64 signed-by=$keyring] $address ${suite%-security} main" >"$state/sources.list"
    # Security updates are in an archive of their own, which holds only the packages that they replace.
    if [[ $suite == *-security ]]; then
      address=$(debian_mirror -security)
      [[ -n $address ]] || fail "apt has no source for Debian's security archive" "Add $suite to apt's sources."
      echo "$kind [arch=amd64 signed-by=$keyring] $address $suite main" >>"$state/sources.list"
    fi
    cat >"$state/apt.conf" <<CONF
Dir::State "$state"; Dir::State::lists "$state/lists"; Dir::State::status "$state/status"; Dir::Cache "$state/cache";
Dir::Cache::pkgcache "pkgcache.bin"; Dir::Cache::srcpkgcache "srcpkgcache.bin";
Dir::Etc::sourcelist "$state/sources.list"; Dir::Etc::sourceparts "$state/empty";
Dir::Etc::preferences "$state/empty/none"; Dir::Etc::preferencesparts "$state/empty";
Acquire::Languages "none"; Acquire::GzipIndexes "false"; Acquire::Retries "3";
APT::Default-Release ""; APT::Sandbox::User "$(id -un)";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::Contents-deb;
CONF
  fi
  LC_ALL=C exec "$program" -c "$state/apt.conf" "$@"
}

run_conda() {
  local client
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if command -v "$client" >/dev/null; then
      CONDA_PKGS_DIRS=$mirror_cache/conda exec "$client" create --yes --prefix "$mirror_cache/empty-environment" \
        --override-channels --channel conda-forge "$@"
    fi
  done
  fail "none of micromamba, mamba and conda is on PATH, and the mirror package set needs conda-forge's packages" \
    "Install micromamba. With internet access, plain \`nix\` needs no mirror." "$(sudo_advice)"
}

case $1 in
  conda) run_conda "${@:2}" ;;
  *) run_apt "$@" ;;
esac
