"""Filling cells in spite of faults: each is tried a bounded number of times, and the rest go on."""

from collections import Counter, deque
from contextlib import closing

from innobench.campaign.context import Context
from innobench.campaign.measuring import Sitting
from innobench.errors import RunFault
from innobench.load.sysbench import TooShort
from innobench.plan import estimate
from innobench.results.model import Cell, CellKey
from innobench.server import space

MOST_ATTEMPTS = 3
_STARTING = ""


class _Levels:
    """The cells that share a server. After any failure the rest get a new one, on a fresh copy of the data."""

    def __init__(self, context: Context, cells: list[CellKey], *, profiling: bool) -> None:
        self._context = context
        self._pending = deque(cells)
        self._profiling = profiling
        self._tries: Counter[str] = Counter()

    def fill(self) -> None:
        while self._pending:
            with closing(Sitting(self._context, self._pending[0], profiling=self._profiling)) as sitting:
                self._staged = self._context.directory.stage("cell")
                try:
                    self._sit(sitting)
                except RunFault as fault:
                    self._recover(sitting, fault)

    def _sit(self, sitting: Sitting) -> None:
        sitting.begin()
        del self._tries[_STARTING]
        if not self._tries:
            self._context.progress.advance(estimate.start_seconds(self._context.plan, self._pending[0]))
        while self._pending:
            cell = sitting.measure(self._pending[0], self._staged)
            self._finish(cell, f"{sitting.tps:,.1f} TPS" if cell.status == "ok" else f"{cell.status}: {cell.cause}")
            if cell.status == "failed":
                break
        sitting.end()

    def _finish(self, cell: Cell, outcome: str) -> None:
        context = self._context
        if not self._profiling:
            context.directory.publish_cell(self._staged, cell)
        elif cell.status != "failed":
            context.directory.publish_aside(self._staged, cell, "profiles")
        self._pending.popleft()
        self._staged = context.directory.stage("cell")
        context.progress.advance(estimate.cell_seconds(context.plan, cell), cells=1)
        context.progress.result(f"{context.title(cell)}: {'profile at ' if self._profiling else ''}{outcome}")

    def _root_cause(self, fault: RunFault) -> RunFault:
        """sysbench is the first to complain of a dead server or a full disk, but it is not the cause."""
        space.check(self._context.directory.root)
        try:
            self._context.node.pulse(0 if isinstance(fault, TooShort) else 1)
        except RunFault as cause:
            return cause
        return fault

    def _recover(self, sitting: Sitting, fault: RunFault) -> None:
        context = self._context
        fault = self._root_cause(fault)
        context.directory.faults += 1
        if not self._pending:
            context.progress.say(f"warning: after its last cell, {fault}")
            return
        key = self._pending[0]
        # A server that keeps failing before its first cell fails them all, and is not tried again for each.
        self._tries[blamed := key.id if sitting.began else _STARTING] += 1
        last = self._tries[blamed] >= MOST_ATTEMPTS or isinstance(fault, TooShort)
        for victim in list(self._pending) if last and not sitting.began else [key]:
            cell = sitting.describe(victim).model_copy(update={"cause": fault.cause, "notes": fault.details})
            sitting.salvage(self._staged)
            if last:
                self._finish(cell, f"failed: {fault}")
                continue
            context.progress.result(f"{context.title(key)}: will be tried again, since {fault}")
            if not self._profiling:
                context.directory.publish_aside(self._staged, cell, "attempts")


def fill(context: Context, cells: list[CellKey], *, profiling: bool = False) -> None:
    for shared in context.plan.by_start(cells):
        _Levels(context, shared, profiling=profiling).fill()
