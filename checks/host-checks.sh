# shellcheck shell=bash
# host-checks.sh PYTHON INNOBENCH PROJECT [PYTEST-ARGUMENT...]: runs checks/host against the built program.
set -euo pipefail
python=$1 innobench=$2 project=$3
shift 3

[[ -n ${INNOBENCH_SHARED:-} || ! -d ../shared ]] || export INNOBENCH_SHARED=$PWD/../shared
export PATH=$innobench/bin:$PATH PYTHONPATH=$innobench/lib PYTHONDONTWRITEBYTECODE=1 PYTHONNOUSERSITE=1 PYTHONUTF8=1
export INNOBENCH_CATALOGUE=$innobench/share/innobench/catalogue.json INNOBENCH_SUITES=$project/suites
export INNOBENCH_PROJECT=$project
export HYPOTHESIS_STORAGE_DIRECTORY=${TMPDIR:-/tmp}/innobench-hypothesis-$UID

# In a checkout its own tests run, so that paths given as arguments mean what they say. Elsewhere the built ones do.
[[ -f checks/conftest.py && -d scripts/innobench ]] || cd "$project"
# Cells last a fixed time however busy the host is, so files run side by side. `-n 0` runs them in turn.
exec "$python/bin/python" -m pytest --override-ini testpaths=checks/host -n 5 --dist loadfile --no-loadscope-reorder "$@"
