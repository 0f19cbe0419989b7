"""A user's own Lua script: on what its `prepare` makes, on their SQL dump, or on the sbtest tables."""

from innobench.load.datasets.base import Dataset
from innobench.load.datasets.dump import from_spec
from innobench.load.datasets.prepared import Prepared, Unprepared
from innobench.load.datasets.sbtest import Sbtest, stated_bytes
from innobench.load.workloads import script_text
from innobench.load.workloads.options import check_options
from innobench.load.workloads.workload import Workload
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError
from innobench.util.paths import is_file
from innobench.util.text import listing
from innobench.util.units import GIB

# Generous, since too high a limit on prepared statements costs the server nothing.
_STATEMENTS_PER_TABLE, _OTHER_STATEMENTS = 10, 100


def _has_prepare(spec: WorkloadSpec) -> bool:
    return bool(spec.script) and script_text.has_prepare(filter(None, [spec.script, *spec.modules.values()]))


def with_sources(spec: WorkloadSpec, dataset_spec: DatasetSpec) -> WorkloadSpec:
    """The same workload with the modules that lie beside its script, and with `prepare` on if that makes its data."""
    if not spec.script or not all(map(is_file, spec.files())):
        return spec
    spec = spec.changed(modules=script_text.modules_beside(spec.script, spec.modules))
    prepares = spec.prepare is None and (spec.prepared or (not dataset_spec.dump and _has_prepare(spec)))
    return spec.changed(prepare=True) if prepares else spec


def stated_shape(dataset_spec: DatasetSpec) -> dict[str, str]:
    """For a script that makes its own tables. Where the suite describes none, the script's defaults hold."""
    if dataset_spec.rows:
        return Sbtest.of(dataset_spec, 0).options
    return {"tables": str(dataset_spec.tables)} if dataset_spec.tables > 1 else {}


def _data(spec: WorkloadSpec, dataset_spec: DatasetSpec, seed: int) -> tuple[Dataset, dict[str, str], list[str]]:
    """The dataset, the options that tell the script of it, and notes for the plan."""
    if not spec.prepare and dataset_spec.dump:
        unused = spec.prepare is None and _has_prepare(spec)
        return from_spec(dataset_spec), {}, [f"{spec.name} runs on the dump, not on its own prepare."] if unused else []
    if not spec.prepare:
        return (tables := Sbtest.of(dataset_spec, seed)), tables.options, []
    if dataset_spec.dump:
        raise InputError(f"{spec.name} cannot run on both its own prepare and a dump", "Remove `prepare` or `dump`.")
    shape, note = stated_shape(dataset_spec), f"The data of {spec.name} comes from its own prepare, which runs once"
    if spec.prepared:
        return Prepared(spec.prepared, script=spec.name), shape, [f"{note}. Every contender gets those rows."]
    guess = stated_bytes(dataset_spec) if dataset_spec.size or dataset_spec.rows else GIB
    return Unprepared(guess), shape, [f"{note} before the campaign. Until then its size and the time are guesses."]


def create(spec: WorkloadSpec, dataset_spec: DatasetSpec, distribution: str, seed: int) -> Workload:
    assert spec.script
    options = check_options(spec, None)
    dataset, shape, notes = _data(spec, dataset_spec, seed)
    if spec.prepare and (told := [f"{name} = {value}" for name, value in shape.items() if name not in options]):
        notes.append(f"{spec.name} gets {listing(told)} from [dataset]. Its `options` can replace that.")
    statements = spec.statements_per_thread
    if statements is None:
        statements = _STATEMENTS_PER_TABLE * dataset.table_count + _OTHER_STATEMENTS
    return Workload(
        name=spec.label or spec.name,
        script=spec.script.absolute(),
        options=shape | options,
        distribution=distribution,
        dataset=dataset,
        writes=spec.writes is not False,
        drains=bool(spec.drains),
        statements_per_thread=statements,
        modules={name: path.absolute() for name, path in spec.modules.items()},
        data_files={name: path.absolute() for name, path in spec.data_files.items()},
        notes=notes,
        private=bool(spec.data_files or dataset_spec.dump),
    )
