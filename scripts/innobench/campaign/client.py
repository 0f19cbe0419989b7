"""The client's side of a server start: sysbench, watched each second, and this host's telemetry if it has its own."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pymysql

from innobench.campaign import inputs
from innobench.campaign.context import Context
from innobench.load.outcome import SysbenchOutcome, judge
from innobench.load.process import SysbenchProcess
from innobench.load.sql import describe
from innobench.load.sysbench import Sysbench
from innobench.load.workloads import Workload
from innobench.model.cell import CellKey
from innobench.plan.order import draw
from innobench.results.sysbench_intervals import Interval
from innobench.server import space
from innobench.server.protocols import Server
from innobench.server.telemetry import Recorder
from innobench.util.errors import HostError, RunFault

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
            if self._endpoint.guest:
                raise RunFault(f"the server refused a login: {describe(error)}") from None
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
        with self._recording(staged, in_turns=False) as recorder:
            outcome = self.drive(*arguments, watch=recorder.watch_client)
            self.notes = recorder.stop()
            return outcome

    def begin_turns(self, workload: Workload, key: CellKey, staged: Path, stack: ExitStack) -> SysbenchProcess:
        """Recording begins once the threads have connected, since no turn covers that time."""
        seconds, output = self._context.plan.suite.duration, staged / "sysbench.txt"
        self._require_recorded(workload)
        process = stack.enter_context(
            self._sysbench.for_turns(
                workload,
                self._endpoint,
                threads=key.threads,
                seconds=seconds,
                seed=self._seed(key, output),
                output=output,
            )
        )
        if not process.await_threads():
            list(process.intervals())
            self.end_turns(workload, key, process)
            raise RunFault("sysbench ended before its threads had started")
        process.pause()
        process.observed.began = time.time()
        self._server.start_recording(seconds, in_turns=True)
        if self._context.host.shared_with_client:
            self._server.watch_client(process.pid)
        else:
            stack.enter_context(self._recording(staged, in_turns=True)).watch_client(process.pid)
        return process

    def end_turns(self, workload: Workload, key: CellKey, process: SysbenchProcess) -> SysbenchOutcome:
        seconds = self._context.plan.suite.duration
        outcome = judge(
            process.text(), process.observed, workload, threads=key.threads, seconds=seconds, rate=None, measured=True
        )
        recorder, self._recorder = self._recorder, None
        self.notes = recorder.stop() if recorder else []
        return outcome

    def pause(self) -> None:
        if self._recorder:
            self._recorder.pause()

    def resume(self) -> None:
        if self._recorder:
            self._recorder.resume()

    def check(self) -> None:
        self._server.check()
        space.check(self._context.directory.root, option="--out")
        if self._recorder:
            self._recorder.check()

    @contextmanager
    def _recording(self, staged: Path, *, in_turns: bool) -> Iterator[Recorder]:
        catalogue, seconds = self._context.catalogue, self._context.plan.suite.duration
        recorder = self._recorder = Recorder(catalogue, staged, seconds=seconds, prefix="client-", in_turns=in_turns)
        try:
            recorder.start()
            yield recorder
        finally:
            self._recorder = None
            recorder.abort()

    def _require_recorded(self, workload: Workload) -> None:
        root = self._context.directory.root.absolute()
        if isinstance(workload.script, Path) and workload.script.is_relative_to(root):
            inputs.require_unchanged([workload.script, *workload.modules.values(), *workload.data_files.values()])

    def _seed(self, key: CellKey, output: Path) -> int:
        """Every contender of a block draws the same keys, and no phase replays those of the one before it."""
        return 1 + draw(self._context.plan.suite.seed, *key.block[1:], key.threads, key.rate, output.name) % 2**30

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
            self.check()
            series.append(interval.tps)
            context.progress.live(len(series), seconds, interval.tps)
            return rule(series) if rule else None

        context.progress.step(step, minor=True)
        self._require_recorded(workload)
        return self._sysbench.run(
            workload,
            self._endpoint,
            threads=key.threads,
            seconds=seconds,
            rate=key.rate,
            seed=self._seed(key, output),
            output=output,
            on_start=watch,
            on_interval=each_second,
            measured=watch is not None,
        )
