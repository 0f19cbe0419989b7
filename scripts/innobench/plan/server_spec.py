"""What a host needs to know to start a server, and which servers can share a snapshot."""

import hashlib
import json

from innobench import settings
from innobench.load import workloads
from innobench.load.sql import Endpoint
from innobench.load.workloads import DatasetSpec, WorkloadSpec
from innobench.model.contender import Contender
from innobench.model.engine import Build
from innobench.util.errors import InputError
from innobench.util.record import Record
from innobench.util.text import slug


def snapshot_name(contender: Contender, dataset_key: object) -> str:
    """The same for contenders with one engine, one dataset and the same load-time settings."""
    made_with = contender.id if contender.connected else settings.load_key(contender)
    subject = json.dumps([contender.engine.id, made_with, dataset_key], sort_keys=True)
    return f"{slug(contender.engine.id)}_{hashlib.sha256(subject.encode()).hexdigest()[:16]}"


class ServerSpec(Record):
    """All that it takes to start one contender's server for one workload and tier.

    It has a `pinned` build, or the `login` to a server that already runs.
    """

    contender: Contender
    pinned: Build | None
    login: Endpoint | None = None
    workload: WorkloadSpec
    dataset: DatasetSpec
    distribution: str
    seed: int
    pool_bytes: int
    demand: settings.Demand
    profiling: bool = False
    count_instructions: bool = False

    @property
    def build(self) -> Build:
        if not self.pinned:
            raise InputError(f"{self.contender.label} already runs, so innobench cannot start it", "Name an engine.")
        return self.pinned

    @property
    def loads_a_dump(self) -> bool:
        return bool(self.dataset.dump or self.workload.prepared)

    def create_workload(self) -> workloads.Workload:
        return workloads.create(self.workload, self.dataset, distribution=self.distribution, seed=self.seed)

    def config(self) -> str:
        if self.login:
            return "# This server already ran, with a configuration of its own. See variables.txt.\n"
        return settings.render(self.contender, self.pool_bytes, self.demand)

    def snapshot_name(self, *, empty: bool = False) -> str:
        return snapshot_name(self.contender, None if empty else self.create_workload().dataset.key)
