"""A user's own Lua script, on their SQL dump or on the sbtest tables."""

from innobench.errors import InputError
from innobench.workloads.datasets.base import Dataset
from innobench.workloads.datasets.dump import from_spec
from innobench.workloads.datasets.sbtest import Sbtest
from innobench.workloads.options import check_options
from innobench.workloads.spec import DatasetSpec, WorkloadSpec
from innobench.workloads.workload import Workload, stated_invariants

# Generous, since too high a limit on prepared statements costs the server nothing.
_STATEMENTS_PER_TABLE, _OTHER_STATEMENTS = 10, 100


def create(spec: WorkloadSpec, dataset_spec: DatasetSpec, distribution: str, seed: int) -> Workload:
    assert spec.script
    for path in (*spec.files(), *dataset_spec.files()):
        if not path.is_file():
            raise InputError(f"{path} is not a file", "Paths in a suite are relative to the suite's own folder.")
    options = check_options(spec, None)
    dataset: Dataset
    if dataset_spec.dump:
        dataset = from_spec(dataset_spec)
    else:
        dataset = Sbtest.of(dataset_spec, seed)
        options |= dataset.options
    statements = spec.statements_per_thread
    if statements is None:
        statements = _STATEMENTS_PER_TABLE * dataset.table_count + _OTHER_STATEMENTS
    return Workload(
        name=spec.label or spec.name,
        script=spec.script.absolute(),
        options=options,
        distribution=distribution,
        dataset=dataset,
        writes=spec.writes is not False,
        drains=bool(spec.drains),
        statements_per_thread=statements,
        modules={name: path.absolute() for name, path in spec.modules.items()},
        data_files={name: path.absolute() for name, path in spec.data_files.items()},
        invariants=stated_invariants(spec),
    )
