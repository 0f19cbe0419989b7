# shellcheck shell=bash
# Adds up the checks' results for .ci/run.
passed=0 failed=0 skipped=0

# The only reasons for which a test may skip. Debian's moving suites drop pins, and Percona's data is not shipped.
expected_skips='has gone: Debian|the mirror has dropped'
[[ -d ${INNOBENCH_SHARED:-../shared} ]] || expected_skips+='|set INNOBENCH_SHARED'

# count STATUS LOG: adds pytest's closing line. A check without one counts once, a failure never counts as none, and a
# skip that is not expected counts as a failure.
count() {
  local number word before=$failed found='' skips=0
  while read -r number word; do
    found=yes
    case $word in
      passed) passed=$((passed + number)) ;;
      skipped) skips=$number ;;
      *) failed=$((failed + number)) ;;
    esac
  done < <(grep -aE '^=* ?[0-9]+ [a-z]+.* in [0-9.]+s' "$2" | tail -n 1 | grep -oE '[0-9]+ (passed|failed|skipped|error)')
  while read -r number; do
    skipped=$((skipped + number)) skips=$((skips - number))
  done < <(sed -nE "/$expected_skips/s/^SKIPPED \[([0-9]+)\].*/\1/p" "$2")
  if ((skips > 0)); then
    echo "$skips skipped for a reason that .ci/count.sh does not expect:"
    grep -a '^SKIPPED' "$2" | grep -avE "$expected_skips"
    failed=$((failed + skips))
  fi
  if (($1 != 0 && failed == before)); then
    failed=$((failed + 1))
  elif [[ -z $found ]]; then
    passed=$((passed + 1))
  fi
}
