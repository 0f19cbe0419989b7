"""The course of a drill: its runs of sysbench, and what is sampled on one clock while they go on."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from innobench.campaign.directory import write_files
from innobench.campaign.open_cell import OpenCell
from innobench.load.gauge import Gauge
from innobench.load.outcome import SysbenchOutcome, judge
from innobench.load.process import SysbenchProcess
from innobench.results.drills import TIMELINE, timeline_text
from innobench.server.protocols import Server
from innobench.suite.values import MAX_SECONDS
from innobench.util.errors import RunFault
from innobench.util.pauses import PauseWatch

TICK = 0.1
_MOST_TICKS = 2000


@dataclass
class Load:
    """A sysbench whose threads have started. `before` counts the transactions of the cell's earlier runs."""

    course: "Course"
    process: SysbenchProcess
    gauge: Gauge
    pauses: PauseWatch
    seconds: int | None
    rate: int | None
    before: int

    @property
    def has_ended(self) -> bool:
        return self.process.closed or self.process.failing or time.monotonic() > self.process.observed.deadline

    def sample(self) -> None:
        self.course.transactions = self.before + self.gauge.finished()
        self.course.sample("transactions", self.course.transactions)

    def go_on(
        self, seconds: float = math.inf, each_tick: Callable[[], object] = lambda: None, *, tick: float = TICK
    ) -> None:
        """For that time, or until sysbench ends, or until `each_tick` returns something true."""
        course, began, shown = self.course, time.monotonic(), (0.0, self.before + self.gauge.finished())
        tick = max(tick, (self.seconds or 0) / _MOST_TICKS)
        while not self.has_ended and (left := began + seconds - time.monotonic()) > 0:
            self.process.run_until(time.monotonic() + min(tick, left))
            self.sample()
            if (passed := time.monotonic() - began) >= shown[0] + 1:
                self.pauses.check()
                course.cell.server.client.check()
                tps = (course.transactions - shown[1]) / (passed - shown[0])
                course.cell.server.context.progress.live(int(passed), self.seconds or int(passed), tps)
                shown = passed, course.transactions
            if each_tick():
                return

    def end(self) -> SysbenchOutcome:
        """One without a length of its own is asked to end, and is no measurement."""
        process, key = self.process, self.course.cell.key
        if not self.seconds:
            process.ask_to_end()
        list(process.intervals())
        self.sample()
        self.pauses.check()
        return judge(
            process.text(),
            process.observed,
            self.course.cell.server.context.plan.workloads[key.workload],
            threads=key.threads,
            seconds=self.seconds or 0,
            rate=self.rate,
            measured=bool(self.seconds),
        )

    def end_or_error(self) -> RunFault | None:
        """An error from a server that lives is what the drill did to the load. Any other fault is raised."""
        try:
            self.end()
        except RunFault as fault:
            self.course.cell.server.deployment.check(grace=0.2)
            if not self.process.failing:
                raise
            return fault
        return None


class Course:
    """Its clock reads zero when the first load begins."""

    def __init__(self, cell: OpenCell) -> None:
        self.cell = cell
        self.transactions = 0
        self.samples: dict[str, list[tuple[float, float]]] = {}
        self._origin: float | None = None

    def clock(self, moment: float | None = None) -> float:
        """Now, or at a `moment` of the monotonic clock."""
        assert self._origin is not None
        return round((time.monotonic() if moment is None else moment) - self._origin, 4)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        assert self._origin is not None
        self._origin += time.monotonic() - began

    def sample(self, name: str, value: float) -> None:
        self.samples.setdefault(name, []).append((self.clock(), value))

    def step(self, doing: str) -> None:
        context = self.cell.server.context
        context.progress.step(f"{context.title(self.cell.key)}: {doing}", minor=True)

    @contextmanager
    def load(
        self,
        log: str,
        *,
        seconds: int | None = None,
        rate: int | None = None,
        pace: int | None = None,
        marks: str = "",
        options: Mapping[str, str] | None = None,
    ) -> Iterator[Load]:
        """A `rate` is kept by sysbench, and a `pace` by drill.lua. `marks` is the table in which threads count."""
        key, client, output = self.cell.key, self.cell.server.client, self.cell.folder / log
        workload, longest = client.unchanged(client.context.plan.workloads[key.workload]), seconds or MAX_SECONDS
        arguments = client.sysbench.arguments(
            workload,
            client.endpoint,
            threads=key.threads,
            seconds=longest,
            rate=rate,
            seed=client.seed(key, output),
            overrides=options,
        )
        with ExitStack() as stack:
            gauge = stack.enter_context(closing(client.sysbench.runner.gauge(key.threads, pace)))
            env = {"INNOBENCH_GAUGE": gauge.path} | ({"INNOBENCH_MARKS": marks} if marks else {})
            process = stack.enter_context(
                client.sysbench.spawned(arguments, workload, client.endpoint, output, longest, env=env)
            )
            pauses = stack.enter_context(closing(PauseWatch(client.context.plan.suite.duration, process.program.child)))
            started = process.await_threads()
            self._origin = self._origin or time.monotonic()
            load = Load(self, process, gauge, pauses, seconds, rate, self.transactions)
            if not started:
                load.end()
                raise RunFault("sysbench ended before its threads had started")
            self.sample("run", len(self.samples.get("run", [])) + 1)
            load.sample()
            yield load

    def measure(self, each_tick: Callable[[], object] = lambda: None) -> bool:
        """The cell's ordinary run. Returns whether it counts."""
        cell, seconds = self.cell, self.cell.server.context.plan.suite.whole_duration
        self.step("measuring")
        with ExitStack() as stack:
            watch = cell.start_recording(stack)
            with self.load(cell.output.name, seconds=seconds, rate=cell.key.rate) as load:
                watch(load.process.pid)
                load.go_on(each_tick=each_tick)
                cell.stop_recording(load.end())
        return cell.outcome.status == "ok"

    def keep_recording(self, server: Server, prefix: str) -> None:
        write_files(self.cell.folder, {prefix + name: text for name, text in server.stop_recording().files.items()})

    def keep(self, name: str, text: str) -> None:
        """The drill's own file, and the samples."""
        rows = ((second, series, value) for series, samples in self.samples.items() for second, value in samples)
        write_files(self.cell.folder, {name: text, TIMELINE: timeline_text(sorted(rows))})
