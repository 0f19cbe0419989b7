"""What a campaign and the server's host tell each other. All of it can travel as JSON."""

from pathlib import Path

from pydantic import Field

from innobench import settings, workloads
from innobench.engine import Build, Record
from innobench.plan.snapshots import snapshot_name
from innobench.results.model import Contender, Host, Mismatch
from innobench.server.storage import Snapshot
from innobench.sql import Endpoint
from innobench.workloads import DatasetSpec, WorkloadSpec

DATABASE = "sbtest"
LOOPBACK = "127.0.0.1"


class Site(Record):
    """Where and how servers run. The server listens on `address` alone, and admits `client_address` alone.

    Port 0 means any that is free.
    """

    data_dir: Path | None = None
    server_cpus: str | None = None
    client_cpus: str | None = None
    address: str = LOOPBACK
    port: int = 0
    client_address: str = LOOPBACK
    password: str = Field(repr=False)


class Survey(Record):
    """The server's host: its facts, and the snapshots that it has."""

    host: Host
    data_dir: Path
    snapshots: list[str]


class Job(Record):
    """All that it takes to start one contender's server for one workload and tier."""

    contender: Contender
    build: Build
    workload: WorkloadSpec
    dataset: DatasetSpec
    distribution: str
    seed: int
    pool_bytes: int
    demand: settings.Demand
    profiling: bool = False

    def create_workload(self) -> workloads.Workload:
        return workloads.create(self.workload, self.dataset, distribution=self.distribution, seed=self.seed)

    def config(self) -> str:
        return settings.render(self.contender, self.pool_bytes, self.demand)

    def snapshot_name(self, *, empty: bool = False) -> str:
        return snapshot_name(self.contender, None if empty else self.create_workload().dataset.key)


class Started(Record):
    """A server that has passed verification. `endpoint` is the login for sysbench, and `certificate` its TLS files."""

    endpoint: Endpoint
    pid: int
    observation: settings.Observation
    mismatches: list[Mismatch]
    snapshot: Snapshot
    certificate: dict[str, str] = Field(default={}, repr=False)


class Recording(Record):
    """Text files by name, and a sentence for each thing that is missing from them."""

    files: dict[str, str] = {}
    notes: list[str] = []
