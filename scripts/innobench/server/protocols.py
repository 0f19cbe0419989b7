"""All that a campaign knows of hosts and servers. Every argument and result can travel to another host as JSON."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from pydantic import Field

from innobench.load.runner import Runner
from innobench.load.sql import Endpoint
from innobench.model.cell import Backlog, Mismatch
from innobench.model.host import Host, Link
from innobench.model.vm import VmReport
from innobench.plan.server_spec import ServerSpec
from innobench.results.catch_up import CatchUp
from innobench.server.isolation.choice import Isolations
from innobench.server.storage import Snapshot
from innobench.settings import Observation
from innobench.util.record import Record


class Survey(Record):
    """The server's host: its facts, and the snapshots that it has."""

    host: Host
    data_dir: Path | None = None
    snapshots: list[str] = []


class Started(Record):
    """What a server showed when it came up. `endpoint` is the login for sysbench, and `certificate` its TLS files."""

    endpoint: Endpoint
    observation: Observation
    mismatches: list[Mismatch]
    snapshot: Snapshot
    certificate: dict[str, str] = Field(default={}, repr=False)
    vm: VmReport | None = None


class ClientPlace(NamedTuple):
    """Where sysbench runs, its login from there, and its CPUs there."""

    runner: Runner
    endpoint: Endpoint
    cpus: list[int]


class Recording(Record):
    """Text files by name, and a sentence for each thing that is missing from them."""

    files: dict[str, str] = {}
    notes: list[str] = []


class Server(Protocol):
    """A running server. A method that finds it dead or unwell raises RunFault.

    It names a place for its `client` if sysbench is not to run where the campaign does.
    """

    started: Started
    client: ClientPlace | None = None

    def check(self, *, grace: float = 0) -> None:
        """Raise if it or a collector has died, or dies within `grace` seconds. Cheap enough for every second."""

    def get_ready(self, *, scan: bool, writes: bool) -> None:
        """Before any load: `scan` every index into the pool, and write the redo log once if the load `writes`."""

    def purge_binary_logs(self, least_bytes: int = 0) -> list[str]:
        """Unless they are smaller than that. Returns a sentence if space could not be freed."""

    def settle(self, bound: float) -> bool | None:
        """Let purge and flushing catch up, for at most that many seconds. True if they did, and None if unsure."""

    def backlog(self) -> Backlog: ...

    def clock(self) -> float:
        """The time on the clock by which its telemetry is recorded."""

    def status(self) -> dict[str, str]: ...

    def counters(self) -> dict[str, float]: ...

    def broken_invariants(self, workload: str) -> list[str]: ...

    def pause(self) -> None:
        """Stop its process, and its recording. Until `resume` it answers nothing, but it can be closed."""

    def resume(self) -> None: ...

    def start_recording(self, seconds: int, *, pausable: bool = False, host_only: bool = False) -> None:
        """Telemetry for a run of that length, or a profile if the server was started for `profiling`.

        A `pausable` recording leaves out the time between `pause` and `resume`. One that is `host_only` leaves out the
        server's own counters, and so outlasts a crash.
        """

    def watch_client(self, pid: int) -> None:
        """Add a sysbench that runs on the server's host to the recording."""

    def stop_recording(self, *, abort: bool = False) -> Recording: ...

    def summary(self) -> Recording: ...

    def error_log(self) -> str: ...

    def close(self) -> None:
        """End what the host started for it, and remove its data."""


class OwnServer(Server, Protocol):
    """One that innobench started."""

    def crash(self) -> None:
        """Kill it with SIGKILL. Until `recover` it can only be closed."""

    def recover(self) -> None:
        """Start it again on the files that it left, at the same address. Returns when it takes a login."""

    def catch_up(self, before: Backlog, bound: float) -> CatchUp:
        """Time the flushing and purge that have been put off since `before`, for at most `bound` seconds."""

    def disk_bytes(self) -> int: ...

    def cpus(self) -> list[int]:
        """Those on which it may run."""


class PoweredServer(OwnServer, Protocol):
    """One whose machine can lose power. `recover` follows `power_on`."""

    def sync(self) -> None:
        """Put all of its machine's files on the disk, as time would have done for a server that has long been up."""

    def losing_power(self) -> AbstractContextManager[None]:
        """The server stands still inside this, so that its clients can be asked what they saw. Then all is gone."""

    def power_on(self) -> None: ...


class ServerHost(Protocol):
    """Where servers run. Use it and its servers from the main thread, with which they die."""

    isolations: Isolations
    shared_with_client: bool

    def survey(self, *, probe: bool) -> Survey:
        """Without `probe`, which loads the disk, this disturbs no other campaign."""

    def link(self, client: str, server: str) -> Link | None:
        """The path between the hosts of these names, if it was measured."""
        return None

    def claim(self, holder: str) -> None:
        """Wait to have the host alone."""

    def load(self, spec: ServerSpec) -> Snapshot: ...

    def check_snapshot(self, spec: ServerSpec) -> None:
        """After a fault: raise RunFault if the server's snapshot is damaged. The next start then loads it again."""

    def start(self, spec: ServerSpec, *, empty: bool = False) -> Server:
        """A verified server, on its dataset or on `empty` tables. Several can be alive at once."""
