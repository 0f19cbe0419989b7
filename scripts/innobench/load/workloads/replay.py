"""A query log as a workload. Its script is lua/replay.lua."""

from dataclasses import replace
from pathlib import Path

from innobench.load.datasets import dump
from innobench.load.datasets.base import Dataset
from innobench.load.datasets.datadir import Datadir
from innobench.load.datasets.sbtest import Sbtest
from innobench.load.logs.replay_file import ReplayFile
from innobench.load.logs.summary import summarise
from innobench.load.logs.units import QueryLog, main_database
from innobench.load.workloads.options import check_options
from innobench.load.workloads.workload import LUA, Workload
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError


def _dataset(spec: DatasetSpec, logged_database: str | None, seed: int) -> Dataset:
    """A dump of one database often does not name it, while the log's statements may."""
    if spec.datadir:
        return Datadir(spec.datadir, spec.size, database=spec.database or logged_database)
    if not spec.dump:
        return Sbtest.of(spec, seed)
    name = spec.database or dump.from_spec(spec).origin_database or logged_database
    return replace(dump.from_spec(spec), database=name)


def create(spec: WorkloadSpec, dataset_spec: DatasetSpec, distribution: str, seed: int) -> Workload:
    if not spec.logs and not dataset_spec.users_own:
        raise InputError(f"the workload {spec.name} has no log", 'Name one, as in { queries = "slow.log" }.')
    logs = tuple(path.absolute() for path in spec.logs)
    summary = summarise(*logs)
    dataset = _dataset(dataset_spec, main_database(summary), seed)
    writes = any(query.changes and not query.skipped for query in summary.classes.values())
    workload = Workload(
        name=spec.label or spec.name,
        script=LUA / "replay.lua",
        options=check_options(spec, {}) | {"mysql_ignore_errors": "all", "mode": "once" if writes else "repeat"},
        distribution=distribution,
        dataset=dataset,
        writes=writes,
        drains=writes,
        log=QueryLog(logs, tuple(dataset.databases)),
    )
    reads = replace(workload, options={**workload.options, "mode": "warm"}, writes=False, drains=False)
    return replace(workload, read_warmup=reads)


def repeating(workload: Workload) -> Workload:
    """One that begins its log again until it is stopped."""
    note = f"The log of {workload.name} is repeated. A write that cannot be done twice then counts as an error."
    return replace(workload, options={**workload.options, "mode": "repeat"}, notes=[*workload.notes, note])


def with_file(workload: Workload, file: ReplayFile) -> Workload:
    options: dict[str, str | Path] = {"file": file.path, "ids": file.ids}
    options |= {"units": str(file.units), "classes": str(file.classes)}
    reads = workload.read_warmup if file.has_reads else None
    return replace(
        workload,
        options={**workload.options, **options},
        read_warmup=reads and replace(reads, options={**reads.options, **options}),
    )
