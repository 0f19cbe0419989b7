"""The client's side of a server start: sysbench, watched each second, and this host's telemetry if it has its own."""

from collections.abc import Callable
from pathlib import Path

import pymysql

from innobench.campaign import inputs
from innobench.campaign.context import Context
from innobench.errors import HostError
from innobench.load.outcome import SysbenchOutcome
from innobench.load.sysbench import Sysbench
from innobench.plan.order import draw
from innobench.results.model import CellKey
from innobench.results.sysbench import Interval
from innobench.server import space
from innobench.server.protocols import Server
from innobench.telemetry import Recorder
from innobench.workloads import Workload

# Given the TPS of each second so far, it returns the reason to stop, if there is one.
StopRule = Callable[[list[float]], str | None]


class Client:
    """`notes` tells what the last measurement's telemetry on this host lacks."""

    def __init__(self, context: Context, server: Server) -> None:
        self._context = context
        self._server = server
        self._endpoint = server.started.endpoint
        self._log_in()
        self._sysbench = Sysbench(context.catalogue, context.client_cpus, server.started.certificate)
        self._recorder: Recorder | None = None
        self.notes: list[str] = []

    def _log_in(self) -> None:
        """This also fills the server's password cache, which spares each sysbench thread an RSA exchange."""
        try:
            self._endpoint.connect().close()
        except pymysql.MySQLError as error:
            self._server.check(grace=1)
            raise HostError(
                f"the server runs, but {self._context.client_host} cannot log in at {self._endpoint.host}: {error}",
                f"Let TCP through from this host to the server's high ports (this time {self._endpoint.port}).",
            ) from None

    def measure(
        self, step: str, workload: Workload, key: CellKey, staged: Path, rule: StopRule | None
    ) -> SysbenchOutcome:
        context = self._context
        arguments = step, workload, key, context.plan.suite.duration, staged / "sysbench.txt", rule
        if context.host.shared_with_client:
            return self.drive(*arguments, watch=self._server.watch_client)
        recorder = self._recorder = Recorder(
            context.catalogue, staged, seconds=context.plan.suite.duration, prefix="client-"
        )
        try:
            recorder.start()
            outcome = self.drive(*arguments, watch=recorder.watch_client)
            self.notes = recorder.stop()
            return outcome
        finally:
            self._recorder = None
            recorder.abort()

    def drive(
        self,
        step: str,
        workload: Workload,
        key: CellKey,
        seconds: int,
        output: Path,
        rule: StopRule | None = None,
        *,
        watch: Callable[[int], None] | None = None,
    ) -> SysbenchOutcome:
        """Run sysbench at a cell's level. `watch` gets its process id, and marks the run as a measurement."""
        context = self._context
        series: list[float] = []

        def each_second(interval: Interval) -> str | None:
            self._server.check()
            space.check(context.directory.root, option="--out")
            if self._recorder:
                self._recorder.check()
            series.append(interval.tps)
            context.progress.live(len(series), seconds, interval.tps)
            return rule(series) if rule else None

        context.progress.step(step, minor=True)
        if isinstance(workload.script, Path) and workload.script.is_relative_to(context.directory.root.absolute()):
            inputs.require_unchanged([workload.script, *workload.modules.values(), *workload.data_files.values()])
        # Every contender of a block draws the same keys, and no phase replays those of the one before it.
        seed = 1 + draw(context.plan.suite.seed, *key.block[1:], key.threads, key.rate, output.name) % 2**30
        return self._sysbench.run(
            workload,
            self._endpoint,
            threads=key.threads,
            seconds=seconds,
            rate=key.rate,
            seed=seed,
            output=output,
            on_start=watch,
            on_interval=each_second,
            measured=watch is not None,
        )
