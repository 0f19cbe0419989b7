#!/usr/bin/env bash
# Runs the package clients with private state, so that the machine's installed packages stay as they are.
#   clients.sh apt-get|apt-cache SUITE ARGUMENT...
#   clients.sh apt-source SUITE ARGUMENT...    apt-get, with the index of source packages
#   clients.sh conda ARGUMENT...
#   clients.sh lack apt|conda                  prints why this machine's own client will not do, if it will not
# With nixpkgs' clients, modules/download.nix sets nixpkgs_debian_mirrors and nixpkgs_certificates.
set -euo pipefail
# shellcheck source=scripts/mirror/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

keyring=${INNOBENCH_DEBIAN_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}

# A proxy may have an authority of its own, which Nix names, or puts into a build's /etc.
if [[ -n ${nixpkgs_certificates:-} ]]; then
  for certificates in "${NIX_SSL_CERT_FILE:-}" /etc/ssl/certs/ca-certificates.crt "$nixpkgs_certificates"; do
    [[ ! -r $certificates ]] || break
  done
  export MAMBA_SSL_VERIFY=${MAMBA_SSL_VERIFY:-$certificates}
fi

# debian_mirror [ENDING]: where this machine gets the suites whose names end so.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 2>/dev/null |
    awk -v suites="^(bullseye|bookworm|trixie|forky|sid|(old|un)?stable|testing)${1:-}\$" \
      '$3 == "main" && $2 ~ suites && !found++ { print $1 }' || true
}

apt_lack() {
  if ! command -v apt-get >/dev/null; then
    echo "this host has no apt-get"
  elif [[ -z ${INNOBENCH_DEBIAN_MIRROR:-$(debian_mirror)} ]]; then
    echo "this host's apt-get has no source for Debian's main archive"
  elif [[ ! -r $keyring ]]; then
    echo "this host's apt-get lacks $keyring"
  fi
}

conda_client() {
  local client
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    ! command -v "$client" || return 0
  done
}

conda_lack() { [[ -n $(conda_client) ]] || echo "this host has no micromamba"; }

write_apt_state() {
  local kind=$1 suite=$2 state=$3 address trust="signed-by=$keyring" lack
  if [[ -n ${nixpkgs_debian_mirrors:-} ]]; then
    address=${INNOBENCH_DEBIAN_MIRROR:-${nixpkgs_debian_mirrors%% *}}
    # This index needs no signature: it only finds files whose hashes are locked, and never fills a lock.
    trust="trusted=yes check-valid-until=no"
  else
    lack=$(apt_lack)
    command -v apt-get >/dev/null || fail "$lack" "A lock is made from Debian's signed index, so run this on Debian."
    [[ -z $lack ]] || fail "$lack" \
      "Run this on Debian, or name a mirror in INNOBENCH_DEBIAN_MIRROR and its keyring in INNOBENCH_DEBIAN_KEYRING."
    address=${INNOBENCH_DEBIAN_MIRROR:-$(debian_mirror)}
  fi
  mkdir -p "$state"/{lists/partial,cache,empty}
  : >"$state/status"
  echo "$kind [arch=amd64 $trust] $address ${suite%-security} main" >"$state/sources.list"
  # Security updates are in an archive of their own, which holds only the packages that they replace.
  if [[ $suite == *-security ]]; then
    address=$(debian_mirror -security)
    [[ -n $address ]] || fail "apt has no source for Debian's security archive" "Add $suite to apt's sources."
    echo "$kind [arch=amd64 $trust] $address $suite main" >>"$state/sources.list"
  fi
  cat >"$state/apt.conf" <<CONF
Dir::State "$state"; Dir::State::lists "$state/lists"; Dir::State::status "$state/status"; Dir::Cache "$state/cache";
Dir::Cache::pkgcache "pkgcache.bin"; Dir::Cache::srcpkgcache "srcpkgcache.bin";
Dir::Etc::sourcelist "$state/sources.list"; Dir::Etc::sourceparts "$state/empty";
Dir::Etc::preferences "$state/empty/none"; Dir::Etc::preferencesparts "$state/empty";
Acquire::Languages "none"; Acquire::GzipIndexes "false"; Acquire::Retries "3";
${certificates:+Acquire::https::CAInfo \"$certificates\";}
APT::Default-Release ""; APT::Sandbox::User "$(id -un 2>/dev/null || true)";
#clear APT::Architectures;
APT::Architecture "amd64"; APT::Architectures { "amd64"; };
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::Contents-deb;
CONF
}

run_apt() {
  local program=$1 suite=$2 state=$mirror_cache/apt${nixpkgs_debian_mirrors:+-unsigned}/$2 kind=deb
  [[ $program != apt-source ]] || program=apt-get kind=deb-src state+=-source
  shift 2
  [[ $1 != update ]] || write_apt_state "$kind" "$suite" "$state"
  LC_ALL=C exec "$program" -c "$state/apt.conf" "$@"
}

run_conda() {
  local client
  client=$(conda_client)
  [[ -n $client ]] || fail "$(conda_lack)" "Install it, or mamba or conda." "$(sudo_advice)"
  # Where a mirror has no sharded index, mamba 2.6 takes minutes to imitate one.
  export MAMBA_USE_SHARDED_REPODATA=false
  CONDA_PKGS_DIRS=$mirror_cache/conda exec "$client" create --yes --prefix "$mirror_cache/empty-environment" \
    --override-channels --channel conda-forge "$@"
}

case $1 in
  lack) "$2_lack" ;;
  conda) run_conda "${@:2}" ;;
  *) run_apt "$@" ;;
esac
