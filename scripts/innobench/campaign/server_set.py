"""The servers that are alive together: one, or those of an interleaved block, of which only one runs at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.measuring import MeasuredServer
from innobench.campaign.searching import RateSearch
from innobench.load import turns
from innobench.load.turns import Load
from innobench.model.cell import Cell, CellKey
from innobench.model.latency_target import LatencyTarget
from innobench.plan.order import draw
from innobench.plan.server_spec import ServerSpec
from innobench.server.protocols import Server
from innobench.util.errors import about_engine


@dataclass
class Member:
    """`server` is there once it has started, and `warm` once it has also come through its warm-up.

    `staged` is the folder for its next cell, and `figures` sums up its last one for the user.
    """

    spec: ServerSpec
    staged: Path
    server: Server | None = None
    warm: MeasuredServer | None = None
    figures: str = ""


class ServerSet:
    """Call `add` for each contender, then `measure` for each level, then `end`. A RunFault is that of `current`."""

    current: Member

    def __init__(self, context: Context, *, interleaved: bool, profiling: bool) -> None:
        self._context = context
        self._interleaved = interleaved
        self._profiling = profiling
        self._cleanup = ExitStack()
        self.members: dict[str, Member] = {}

    def add(self, first: CellKey) -> None:
        context = self._context
        context.progress.step(f"{context.title(first, level=False)}: starting", minor=True)
        spec = context.plan.server_spec(first, profiling=self._profiling)
        member = self.current = self.members[first.contender] = Member(spec, self._stage(first))
        self._start(member, first)

    def _start(self, member: Member, first: CellKey) -> None:
        context, spec = self._context, member.spec
        with about_engine(spec.contender.engine.id):
            server = member.server = self._cleanup.enter_context(closing(context.host.start(spec)))
            measured = MeasuredServer(context, first, spec, server)
            measured.warm_up()
            member.warm = measured
            if self._interleaved:
                server.pause()

    def measure(self, keys: list[CellKey]) -> list[Cell]:
        """The cells of one level. The raw files of each are then in its member's `staged`."""
        for key in keys:
            staged = self.members[key.contender].staged = self._stage(key)
            with self._awake(key.contender) as server:
                server.prepare(key, staged)
                if not self._interleaved:
                    server.measure_alone()
        if self._interleaved:
            self._measure_in_turns(keys)
        cells = []
        for key in keys:
            with self._awake(key.contender) as server:
                cells.append(server.conclude(partners=[one.contender for one in keys if one is not key]))
                self.current.figures = f"{server.tps:,.1f} TPS"
        suite = self._context.plan.suite
        if (target := suite.latency_target) and not self._profiling:
            cells = [self._search(cell, target) if cell.status == "ok" else cell for cell in cells]
        return [cell.masked() for cell in cells] if suite.has_user_data else cells

    def end(self) -> None:
        for name in self.members:
            with self._awake(name) as server:
                server.end()

    def close(self) -> None:
        self._cleanup.close()

    def _search(self, cell: Cell, target: LatencyTarget) -> Cell:
        member = self.members[cell.contender]
        with self._attending(cell.contender) as server:
            limits = server.rate_limits(target)
        search = RateSearch(self._context, cell, target, member.staged)
        if limits:
            search.run(*limits, partial(self._ready_for_trial, cell))
        member.figures += f", {search.summary}"
        return search.cell

    def _ready_for_trial(self, cell: Cell) -> AbstractContextManager[MeasuredServer]:
        """A workload that drains its data gets a new server, on a fresh copy."""
        if self._context.plan.workloads[cell.workload].drains:
            member = self.members[cell.contender]
            self.end()
            # `warm` stays, so that a fault from here on counts against the cell.
            member.server = None
            self.close()
            self._context.progress.step(f"{self._context.title(cell)}: starting again for a trial", minor=True)
            self._start(member, cell)
        return self._attending(cell.contender)

    def _stage(self, key: CellKey) -> Path:
        return self._context.directory.stage(f"cell-{key.contender}" if self._interleaved else "cell")

    @contextmanager
    def _attending(self, name: str) -> Iterator[MeasuredServer]:
        member = self.current = self.members[name]
        assert member.warm
        with about_engine(member.spec.contender.engine.id):
            yield member.warm

    @contextmanager
    def _awake(self, name: str) -> Iterator[MeasuredServer]:
        with self._attending(name) as measured:
            if self._interleaved:
                measured.resume()
            yield measured
            if self._interleaved:
                measured.pause()

    def _measure_in_turns(self, keys: list[CellKey]) -> None:
        context, suite, first = self._context, self._context.plan.suite, keys[0]
        checked = 0

        def each_round(seconds: float) -> None:
            nonlocal checked
            if int(seconds) > checked:
                checked = int(seconds)
                context.progress.live(checked, suite.duration)
                for key in keys:
                    with self._attending(key.contender) as server:
                        server.check()

        with ExitStack() as stack:
            loads = []
            for key in keys:
                with self._awake(key.contender) as server:
                    process = server.begin_turns(stack)
                loads.append(Load(process, partial(self._awake, key.contender), server.end_turns))
            context.progress.step(f"{context.title(first, contender=False)}: taking turns", minor=True)
            turn = turns.turn_length(suite.turn, first.threads)
            seed = draw(suite.seed, "turns", *first.block, first.threads)
            turns.take_turns(loads, seconds=suite.duration, turn=turn, seed=seed, each_round=each_round)
        for key, load in zip(keys, loads, strict=True):
            write_files(self.members[key.contender].staged, {"turns.csv": load.as_csv()})
