#!/bin/sh
# One task of the job array. Usage: shard.sh FOLDER SHARDS INNOBENCH ARGUMENT...
set -eu
folder=$1 shards=$2
shift 2
[ -x "$1" ] || { echo "error: this node cannot see $1. Share the Nix store of the submitting host." >&2 && exit 2; }
INNOBENCH_BUILT=$(cat "$folder/engines.json")
export INNOBENCH_BUILT INNOBENCH_GRAPH="$folder/closures.json"
exec "$@" --shard "${SLURM_ARRAY_TASK_ID:?}/$shards" --out "$folder/$SLURM_ARRAY_TASK_ID"
