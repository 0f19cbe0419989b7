"""All the telemetry of one cell on one host."""

import contextlib
import time
from functools import partial
from pathlib import Path

import pymysql

from innobench.catalogue import Catalogue
from innobench.load.sql import Connection, Endpoint, describe
from innobench.server.telemetry import status, usage
from innobench.server.telemetry.collectors import ARGUMENTS, Collector
from innobench.server.telemetry.instructions import InstructionCounter
from innobench.server.telemetry.kernel import Counters, HostCounters
from innobench.server.telemetry.pausable import Pausable
from innobench.server.telemetry.series import CounterFile
from innobench.util.errors import RunFault
from innobench.util.pauses import PauseWatch

SYSTEM_COLUMNS = (
    *("cpu_user_s", "cpu_system_s", "cpu_idle_s", "cpu_iowait_s", "cpu_steal_s", "context_switches", "interrupts"),
    *("disk_reads", "disk_writes", "disk_read_bytes", "disk_write_bytes", "disk_busy_s"),
    *("net_rx_bytes", "net_tx_bytes", "page_in_bytes", "page_out_bytes", "swap_in_bytes", "swap_out_bytes"),
    *("server_cpu_s", "server_read_bytes", "server_write_bytes", "client_cpu_s", "harness_cpu_s"),
    *("server_rss_bytes", "harness_rss_bytes", "server_cpus", "client_cpus", "server_instructions"),
)
_LAST_SAMPLE_SECONDS = 10
# Thousands of busy threads can keep the status query waiting for minutes, which is a gap and not a fault.
_STATUS_TIMEOUT = 1800


class Recorder:
    """Writes into `folder` between `start` and `stop`. Call those from the main thread, which owns the children.

    The client's host of a network scenario passes a `prefix`, and None for all that belongs to the server. For a server
    that is known only through SQL, `on_host` is False, and only its status is recorded. `seconds` is the cell's length.

    With `pausable`, nothing is counted between `pause` and `resume`, not even time. iostat, vmstat and mpstat cannot
    leave that time out, so they do not run.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        folder: Path,
        *,
        seconds: float = 0,
        prefix: str = "",
        data_dir: Path | None = None,
        server_pid: int | None = None,
        endpoint: Endpoint | None = None,
        on_host: bool = True,
        pausable: bool = False,
        instructions: InstructionCounter | None = None,
    ) -> None:
        self._programs = {name: catalogue.tool(name) for name in ARGUMENTS if on_host and not pausable}
        self._on_host = on_host
        self._seconds = seconds
        self._pauses: PauseWatch | None = None
        self._spawner = catalogue.spawner
        self.folder = folder
        self._prefix = prefix
        self._host = HostCounters(data_dir)
        self._shared = Pausable(self._shared_counters)
        self._time = Pausable(lambda: {"time": time.time()})
        self._clock = (lambda: self._time.sample()["time"]) if pausable else None
        self._server_pid = server_pid
        self._instructions = instructions
        self._endpoint = endpoint
        self._client: usage.ClientUsage | None = None
        self._connection: Connection | None = None
        self._collectors: list[Collector] = []
        self._series: list[CounterFile] = []

    def _path(self, name: str) -> Path:
        return self.folder / f"{self._prefix}{name}"

    def _shared_counters(self) -> Counters:
        """The counters that other contenders also move, in their turns."""
        collectors = [tool.process.pid for tool in self._collectors if tool.process.returncode is None]
        return {**self._host.sample(), **usage.harness(collectors)}

    def _system(self) -> Counters:
        return {
            **self._shared.sample(),
            **(usage.server(self._server_pid) if self._server_pid else {}),
            **(self._instructions.sample() if self._instructions else {}),
            **(self._client.sample() if self._client else {}),
        }

    def _start_status(self, endpoint: Endpoint) -> None:
        try:
            connection = self._connection = endpoint.connect(timeout=_STATUS_TIMEOUT)
            sample = partial(status.sample, connection, guest=endpoint.guest)
            self._series.append(CounterFile(self._path("status.csv"), sample, clock=self._clock))
        except pymysql.MySQLError as error:
            raise RunFault("the server's status counters cannot be read", describe(error)) from error

    def start(self) -> None:
        try:
            self._pauses = PauseWatch(self._seconds)
            for name, program in self._programs.items():
                self._collectors.append(Collector(name, program, self._spawner, self._path(f"{name}.txt")))
            if self._endpoint:
                self._start_status(self._endpoint)
            if self._on_host:
                self._series.append(CounterFile(self._path("system.csv"), self._system, SYSTEM_COLUMNS, self._clock))
        except BaseException:
            self.abort()
            raise

    def watch_client(self, pid: int) -> None:
        self._client = usage.ClientUsage(pid)

    def pause(self) -> None:
        self._time.pause()
        self._shared.pause()

    def resume(self) -> None:
        if self._client:
            self._client.forget_other_children()
        self._shared.resume()
        self._time.resume()

    def check(self) -> None:
        """Raise if a collector has died, or this host has lost time. It is cheap enough to call every second."""
        if self._pauses:
            self._pauses.check()
        deaths = [(tool.name, death) for tool in self._collectors if (death := tool.death())]
        deaths += [(series.path.name, describe(series.error)) for series in self._series if series.error]
        if deaths:
            names = " and ".join(name for name, _ in deaths)
            raise RunFault(f"the telemetry collector {names} died", *(f"{name}: {how}" for name, how in deaths))

    def stop(self) -> list[str]:
        """Take the last samples and end the collectors. Returns a sentence for each thing that is missing."""
        try:
            for series in self._series:
                series.ask_to_end()
            notes = [
                f"{series.path.name} lacks its last sample, which did not come within {_LAST_SAMPLE_SECONDS} s."
                for series in self._series
                if not series.close(_LAST_SAMPLE_SECONDS)
            ]
            self.check()
            for collector in self._collectors:
                refusal = collector.refusal()
                collector.end()
                if refusal:
                    collector.path.unlink()
                    notes.append(f"{collector.name} cannot work on this host: {refusal}")
                else:
                    collector.trim()
            return notes
        finally:
            self.abort()

    def abort(self) -> None:
        """End everything at once and leave the files as they are. It may be called at any time, and again."""
        if self._pauses:
            self._pauses.close()
        collectors, self._collectors, self._pauses = self._collectors, [], None
        for collector in collectors:
            collector.end()
        idle = [series.close(0) for series in self._series]
        self._series = []
        connection, self._connection = self._connection, None
        # Closing under a thread that still waits for the server would wait with it. That thread drops the connection.
        if connection and all(idle):
            with contextlib.suppress(pymysql.MySQLError):
                connection.close()
