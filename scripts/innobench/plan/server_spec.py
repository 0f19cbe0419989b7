"""What a host needs to know to start a server, and which servers can share a snapshot."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Self

from innobench import catalogue, settings
from innobench.load import workloads
from innobench.load.datasets import datadir
from innobench.load.sql import Endpoint
from innobench.load.workloads import DatasetSpec, WorkloadSpec
from innobench.model.contender import Contender
from innobench.model.engine import Build
from innobench.results.checksums import digest
from innobench.util.errors import InputError
from innobench.util.record import Record
from innobench.util.text import slug


@cache
def _time_zones_digest() -> str:
    return digest(catalogue.load().time_zones)


def snapshot_name(contender: Contender, dataset_key: object, *, for_a_dump: bool = False) -> str:
    """The same for contenders with one engine, one dataset, and the same load-time settings and time zone tables."""
    made_with = settings.load_key(contender) if contender.can.configure else contender.id
    zones = [_time_zones_digest()] if for_a_dump or settings.names_a_time_zone(contender) else []
    if isinstance(dataset_key, dict) and dataset_key.get("schema") == datadir.SCHEMA:
        zones = []  # A server's files bring their own tables, and for their own engine no setting changes them.
        if dataset_key["engine"] == contender.engine.id:
            made_with, dataset_key = "", dataset_key | {"in_place": None}
    disk = [contender.kernel] if contender.kernel else []  # Each kernel's guest has its own.
    subject = json.dumps([contender.engine.id, made_with, dataset_key, *zones, *disk], sort_keys=True)
    return f"{slug(contender.engine.id)}_{hashlib.sha256(subject.encode()).hexdigest()[:16]}"


class ServerSpec(Record):
    """All that it takes to start one contender's server at one tier.

    It has a `pinned` build, or the `login` to a server that already runs. It gets the dataset of its `workload`, on
    which `other_workloads` run as well. One `with_administrator` has an account with all rights, which the client's
    password opens too. A server `for_a_check` has that, and one clock for NOW() and SYSDATE(). With `for_a_dump`, even
    an empty server is set up as one that holds a dump. With `pausing`, it will be stopped for the turns of others.
    `cpus` take the place of those that the host gives its servers.
    """

    contender: Contender
    pinned: Build | None
    login: Endpoint | None = None
    workload: WorkloadSpec
    other_workloads: list[WorkloadSpec] = []
    dataset: DatasetSpec
    distribution: str
    seed: int
    pool_bytes: int
    demand: settings.Demand
    cpus: str | None = None
    pausing: bool = False
    profiling: bool = False
    count_instructions: bool = False
    with_administrator: bool = False
    for_a_check: bool = False
    for_a_dump: bool = False

    @property
    def build(self) -> Build:
        if not self.pinned:
            raise InputError(f"{self.contender.label} already runs, so innobench cannot start it", "Name an engine.")
        return self.pinned

    @property
    def loads_a_dump(self) -> bool:
        return bool(self.dataset.users_own or self.workload.prepared)

    @property
    def has_time_zones(self) -> bool:
        if self.dataset.datadir and datadir.Datadir(self.dataset.datadir).description.inherited.has_time_zones:
            return True
        return self.for_a_dump or bool(self.dataset.dump) or settings.names_a_time_zone(self.contender)

    def create_workload(self, spec: WorkloadSpec | None = None) -> workloads.Workload:
        return workloads.create(spec or self.workload, self.dataset, distribution=self.distribution, seed=self.seed)

    @property
    def writes(self) -> bool:
        specs = self.workload, *self.other_workloads
        return any(spec.setup for spec in specs) or any(self.create_workload(spec).writes for spec in specs)

    def workload_named(self, name: str) -> workloads.Workload:
        specs = self.workload, *self.other_workloads
        return self.create_workload(next(spec for spec in specs if (spec.label or spec.name) == name))

    def relocated(self, move: Callable[[Path], Path]) -> Self:
        return self.changed(
            workload=self.workload.relocated(move),
            other_workloads=[spec.relocated(move) for spec in self.other_workloads],
            dataset=self.dataset.relocated(move),
        )

    def with_contender(self, **fields: object) -> Self:
        return self.changed(contender=self.contender.changed(**fields))

    def config(self) -> str:
        if self.login:
            return "# This server already ran, with a configuration of its own. See variables.txt.\n"
        return settings.render(self.contender, self.pool_bytes, self.demand)

    def snapshot_name(self, *, empty: bool = False) -> str:
        key = None if empty else self.create_workload().dataset.key
        return snapshot_name(self.contender, key, for_a_dump=self.has_time_zones)
