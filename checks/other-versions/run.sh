# shellcheck shell=bash disable=SC2154
# run.sh [lint | unit [PYTEST-ARGUMENT...] | real [PYTEST-ARGUMENT...]]. default.nix sets the variables.
set -euo pipefail
# shellcheck source=scripts/mirror/common.sh
source "$project/scripts/mirror/common.sh"

case ${1:-}:$# in
  :0) parts=(ruff format mypy unit real) ;;
  lint:1) parts=(ruff format mypy) ;;
  unit:* | real:*) parts=("$1") && shift ;;
  *) fail "other-versions does not understand \`$*\`" \
    "Give nothing for all checks, \`lint\` for ruff and mypy, or \`unit\` or \`real\` followed by pytest's arguments." ;;
esac

# One environment for each list of versions, kept for the next run.
environment=$mirror_cache/other-versions/$(sha256sum <<<"$python_version $libraries" | cut -c 1-16)
python=$environment/bin/python
if [[ ! -e $environment/complete ]]; then
  say "installing Python $python_version from conda-forge, and its libraries from PyPI"
  rm -rf "$environment"
  output=$(micromamba create --yes --prefix "$environment" --override-channels --channel conda-forge \
    "python==$python_version" pip 2>&1) || fail "micromamba could not install Python $python_version" "$(tail -n 6 <<<"$output")"
  # shellcheck disable=SC2086
  "$python" -I -m pip install --quiet --root-user-action ignore --no-deps --only-binary :all: $libraries ||
    fail "pip could not install the libraries" "Its message is above. checks/other-versions/versions.toml lists them."
  touch "$environment/complete"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r --no-preserve=ownership "$project" "$work/source"
chmod -R u+w "$work/source"
cd "$work/source"

# As in a build on nixpkgs: not as root, with few programs, and with none of the caller's variables.
isolated() {
  unshare --user --map-user=1000 --map-group=100 env --ignore-environment "PATH=$work/innobench/bin:$stdenv/bin" \
    "HOME=$work" "TMPDIR=$work" PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1 SOURCE_DATE_EPOCH=315532800 TZ=UTC \
    TERM=xterm-256color "$@"
}

# tests FOLDER CATALOGUE VARIABLE...: builds innobench for this Python, and runs the folder's tests with it.
tests() {
  rm -rf "$work/innobench"
  isolated "out=$work/innobench" "source=$project" "python=$python" modules= "runtimeShell=$BASH" "catalogue=$(<"$2")" \
    bash -euo pipefail modules/harness.sh &&
    isolated "PYTHONPATH=$work/innobench/lib" "INNOBENCH_CATALOGUE=$2" "INNOBENCH_SUITES=$project/suites" "${@:3}" \
      "$python" -m pytest -q --override-ini "testpaths=$1" "${pytest_arguments[@]}"
}

run_part() {
  case $1 in
    ruff) isolated "$environment/bin/ruff" check ;;
    format) isolated "$environment/bin/ruff" format --diff ;;
    mypy) isolated "$python" -m mypy --cache-dir "$environment/mypy-cache" ;;
    unit) tests checks/unit "$unit_catalogue" ;;
    real) tests checks/real "$real_catalogue" "INNOBENCH_BUILT=$INNOBENCH_BUILT" "INNOBENCH_GRAPH=$INNOBENCH_GRAPH" ;;
  esac
}

pytest_arguments=("$@") failed=()
for part in "${parts[@]}"; do
  echo "== $part"
  run_part "$part" || failed+=("$part")
done

echo "Python, its libraries, ruff and mypy had the versions of nixpkgs $nixpkgs."
[[ ${parts[-1]} != real ]] ||
  echo "The servers were ${servers/ / and }, in place of its ${nixpkgs_servers/ / and }. The tools were Debian's."
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" && exit 1; }
echo "Passed: ${parts[*]}${*:+ $*}"
