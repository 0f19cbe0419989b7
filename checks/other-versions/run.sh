# shellcheck shell=bash disable=SC2154
# run.sh [lint | [newer-]unit [PYTEST-ARGUMENT...] | [newer-]real [PYTEST-ARGUMENT...]]. default.nix sets the variables.
set -euo pipefail
# shellcheck source=scripts/mirror/common.sh
source "$project/scripts/mirror/common.sh"

lint=({,newer-}{ruff,format,mypy})
case ${1:-}:$# in
  :0) parts=("${lint[@]}" unit real) ;;
  lint:1) parts=("${lint[@]}") && shift ;;
  unit:* | real:* | newer-unit:* | newer-real:*) parts=("$1") && shift ;;
  *) fail "other-versions does not understand \`$*\`" "Give nothing, or \`lint\` for only ruff and mypy." \
    "Or give one of unit, real, newer-unit and newer-real, and then pytest's arguments." ;;
esac

# use_libraries PYTHON-VERSION REQUIREMENTS: sets $environment and $python. Each list is installed once, and then kept.
use_libraries() {
  environment=$mirror_cache/other-versions/$(sha256sum <<<"$1 $2" | cut -c 1-16)
  python=$environment/bin/python
  [[ ! -e $environment/complete ]] || return 0
  say "installing Python $1 from conda-forge, and its libraries from PyPI"
  rm -rf "$environment"
  output=$(micromamba create --yes --prefix "$environment" --override-channels --channel conda-forge \
    "python==$1" pip 2>&1) || fail "micromamba could not install Python" "$(tail -n 6 <<<"$output")"
  # shellcheck disable=SC2086
  "$python" -I -m pip install --quiet --root-user-action ignore --no-deps --only-binary :all: $2 ||
    fail "pip could not install the libraries" "Its message is above. The lists are in checks/other-versions."
  touch "$environment/complete"
}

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
  case $part in
    newer-*) use_libraries "$newer_python_version" "$newer_libraries" ;;
    *) use_libraries "$python_version" "$libraries" ;;
  esac
  run_part "${part#newer-}" || failed+=("$part")
done

echo "Python, its libraries, ruff and mypy had the versions of nixpkgs $nixpkgs, or an estimate in a part named newer."
[[ ${parts[-1]} != *real ]] ||
  echo "The servers were ${servers/ / and }, in place of its ${nixpkgs_servers/ / and }. The tools were Debian forky's."
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" && exit 1; }
echo "Passed: ${parts[*]}${*:+ $*}"
