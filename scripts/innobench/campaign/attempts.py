"""Filling cells in spite of faults: each is tried a bounded number of times, and the rest go on."""

from collections import Counter, deque
from contextlib import ExitStack, closing

from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.measuring import MeasuredServer, failed_cell
from innobench.errors import RunFault, about_engine
from innobench.load.outcome import TooShort
from innobench.plan import estimate
from innobench.plan.server_spec import ServerSpec
from innobench.results.model import Cell, CellKey
from innobench.server import space
from innobench.server.protocols import Server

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
            first = self._pending[0]
            spec = self._context.plan.server_spec(first, profiling=self._profiling)
            self._context.progress.step(f"{self._context.title(first, level=False)}: starting", minor=True)
            self._staged = self._context.directory.stage("cell")
            server, warm = None, None
            with ExitStack() as stack, about_engine(spec.build.engine.id):
                try:
                    server = stack.enter_context(closing(self._context.host.start(spec)))
                    measured = MeasuredServer(self._context, first, spec, server)
                    measured.warm_up()
                    self._measure(warm := measured)
                except RunFault as fault:
                    self._recover(self._root_cause(fault, spec, server), server, warm)

    def _measure(self, server: MeasuredServer) -> None:
        del self._tries[_STARTING]
        if not self._tries:
            self._context.progress.advance(estimate.start_seconds(self._context.plan, self._pending[0]))
        while self._pending:
            cell = server.measure(self._pending[0], self._staged)
            self._finish(cell, f"{server.tps:,.1f} TPS" if cell.status == "ok" else f"{cell.status}: {cell.cause}")
            if cell.status == "failed":
                break
        server.end()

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

    def _root_cause(self, fault: RunFault, spec: ServerSpec, server: Server | None) -> RunFault:
        """sysbench complains of a dead server, and a server of a damaged snapshot or a full disk."""
        space.check(self._context.directory.root, option="--out")
        try:
            if not isinstance(fault, TooShort):
                self._context.host.check_snapshot(spec)
            if server:
                server.check(grace=0 if isinstance(fault, TooShort) else 1)
        except RunFault as cause:
            return cause
        return fault

    def _recover(self, fault: RunFault, server: Server | None, warm: MeasuredServer | None) -> None:
        """`server` is there if it started, and `warm` if it also came through its warm-up."""
        context = self._context
        context.directory.faults += 1
        if not self._pending:
            context.progress.say(f"warning: after its last cell, {fault}")
            return
        key = self._pending[0]
        # A server that keeps failing before its first cell fails them all, and is not tried again for each.
        self._tries[blamed := key.id if warm else _STARTING] += 1
        last = self._tries[blamed] >= MOST_ATTEMPTS or isinstance(fault, TooShort)
        for victim in list(self._pending) if last and not warm else [key]:
            cell = failed_cell(context, victim, warm.start if warm else None)
            cell = cell.model_copy(update={"cause": fault.cause, "notes": fault.details})
            files = server.stop_recording(abort=True).files if server else {}
            write_files(self._staged, {**files, "error.log": server.error_log() if server else fault.log})
            if last:
                self._finish(cell, f"failed: {fault}")
                continue
            context.progress.result(f"{context.title(key)}: will be tried again, since {fault}")
            if not self._profiling:
                context.directory.publish_aside(self._staged, cell, "attempts")


def fill(context: Context, cells: list[CellKey], *, profiling: bool = False) -> None:
    for shared in context.plan.by_start(cells):
        _Levels(context, shared, profiling=profiling).fill()
