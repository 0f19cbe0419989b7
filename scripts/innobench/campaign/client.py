"""The client's side of a server start: sysbench, watched each second, and this host's telemetry if it has its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pymysql

from innobench.campaign import inputs
from innobench.campaign.context import Context
from innobench.load.outcome import SysbenchOutcome
from innobench.load.runner import Here
from innobench.load.sql import describe
from innobench.load.sysbench import Sysbench
from innobench.load.workloads import Workload
from innobench.model.cell import CellKey
from innobench.plan.order import draw
from innobench.results.sysbench_intervals import Interval
from innobench.server import space
from innobench.server.deployment import Deployment
from innobench.server.protocols import ClientPlace
from innobench.server.telemetry import Recorder
from innobench.util.errors import HostError, RunFault

# Given the TPS of each second so far, it returns the reason to stop, if there is one.
StopRule = Callable[[list[float]], str | None]


class Client:
    def __init__(self, context: Context, deployment: Deployment) -> None:
        self.context = context
        started = deployment.primary.started
        place = deployment.primary.client or ClientPlace(Here(context.catalogue), started.endpoint, context.client_cpus)
        self.endpoint = place.endpoint
        self.sysbench = Sysbench(context.catalogue, place.cpus, started.certificate, elsewhere=place.runner)
        self._deployment = deployment
        self._recorder: Recorder | None = None
        self._log_in()

    def _log_in(self) -> None:
        """This also fills the server's password cache, which spares each sysbench thread an RSA exchange."""
        try:
            self._deployment.primary.started.endpoint.connect().close()
        except pymysql.MySQLError as error:
            self._deployment.check(grace=1)
            if self.endpoint.guest or self._deployment.primary.client:
                raise RunFault(f"the server refused a login: {describe(error)}") from None
            raise HostError(
                f"the server runs, but {self.context.client_host} cannot log in at {self.endpoint.host}: {error}",
                f"Let TCP through from this host to the server's high ports (this time {self.endpoint.port}).",
            ) from None

    @contextmanager
    def recording(self, folder: Path, *, pausable: bool) -> Iterator[Recorder]:
        catalogue, seconds = self.context.catalogue, self.context.plan.suite.whole_duration
        recorder = self._recorder = Recorder(catalogue, folder, seconds=seconds, prefix="client-", pausable=pausable)
        try:
            recorder.start()
            yield recorder
        finally:
            self._recorder = None
            recorder.abort()

    def stop_recording(self) -> list[str]:
        """Returns what the telemetry on this host lacks."""
        recorder, self._recorder = self._recorder, None
        return recorder.stop() if recorder else []

    def pause(self) -> None:
        if self._recorder:
            self._recorder.pause()

    def resume(self) -> None:
        if self._recorder:
            self._recorder.resume()

    def check(self) -> None:
        self._deployment.check()
        space.check(self.context.directory.root, option="--out")
        if self._recorder:
            self._recorder.check()

    def unchanged(self, workload: Workload) -> Workload:
        """The workload, if the campaign's copies of its files are as they were made."""
        root = self.context.directory.root.absolute()
        if isinstance(workload.script, Path) and workload.script.is_relative_to(root):
            inputs.require_unchanged([workload.script, *workload.modules.values(), *workload.data_files.values()])
        return workload

    def seed(self, key: CellKey, output: Path) -> int:
        """Every contender of a block draws the same keys, and no phase replays those of the one before it."""
        return 1 + draw(self.context.plan.suite.seed, *key.block[1:], key.threads, key.rate, output.name) % 2**30

    def measure(
        self, step: str, key: CellKey, output: Path, rule: StopRule | None, watch: Callable[[int], None]
    ) -> SysbenchOutcome:
        """Run the cell's own workload for the suite's duration."""
        plan, step = self.context.plan, f"{self.context.title(key)}: {step}"
        return self.drive(step, plan.workloads[key.workload], key, plan.suite.whole_duration, output, rule, watch=watch)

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
        series: list[float] = []

        def each_second(interval: Interval) -> str | None:
            self.check()
            series.append(interval.tps)
            self.context.progress.live(len(series), seconds, interval.tps)
            return rule(series) if rule else None

        self.context.progress.step(step, minor=True)
        return self.sysbench.run(
            self.unchanged(workload),
            self.endpoint,
            threads=key.threads,
            seconds=seconds,
            rate=key.rate,
            seed=self.seed(key, output),
            output=output,
            on_start=watch,
            on_interval=each_second,
            measured=watch is not None,
        )
