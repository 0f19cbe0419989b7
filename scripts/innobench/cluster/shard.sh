#!/bin/sh
# One task of the job array. Usage: shard.sh FOLDER SHARDS COMMAND...
set -eu
folder=$1 shards=$2
shift 2
exec "$@" --shard "${SLURM_ARRAY_TASK_ID:?}/$shards" --out "$folder/$SLURM_ARRAY_TASK_ID"
