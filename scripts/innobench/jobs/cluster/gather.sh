#!/bin/sh
# The job that follows the array: merge the shards that exist, and report. Usage: gather.sh FOLDER OUT INNOBENCH...
set -u
folder=$1 out=$2
shift 2

merge() {
  set -- "$@" merge --out "$out"
  for manifest in "$folder"/[0-9]*/manifest.json; do
    [ -f "$manifest" ] || { echo "No shard has started, so there is nothing to merge." >&2 && exit 1; }
    set -- "$@" "${manifest%/*}"
  done
  "$@"
}

merge "$@"
status=$?
[ "$status" -gt 1 ] || "$@" report "$out" || exit
exit "$status"
