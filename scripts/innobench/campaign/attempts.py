"""Filling cells in spite of faults: each is tried a bounded number of times, and the rest go on."""

from collections import Counter
from contextlib import closing

from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.measuring import failed_cell
from innobench.campaign.server_set import Member, ServerSet
from innobench.load.outcome import TooShort
from innobench.model.cell import Cell, CellKey
from innobench.plan import estimate, order
from innobench.privacy.failures import masked_failure
from innobench.server import space
from innobench.util.errors import RunFault
from innobench.util.grouping import grouped

MOST_ATTEMPTS = 3


class _Levels:
    """The cells that share a set of servers. After any failure the rest get a new set, on fresh copies of the data.

    A fault in turns spoils the level for all who took them, but counts only against the one that had it.
    """

    def __init__(self, context: Context, cells: list[CellKey], *, profiling: bool) -> None:
        self._context = context
        self._pending = list(cells)
        self._profiling = profiling
        self._tries: Counter[str] = Counter()
        self._failed_starts: Counter[str] = Counter()
        self._started: set[str] = set()

    def fill(self) -> None:
        while self._pending:
            interleaved = self._pending[0].interleaved
            with closing(ServerSet(self._context, interleaved=interleaved, profiling=self._profiling)) as servers:
                try:
                    self._start(servers)
                    self._measure(servers)
                except RunFault as fault:
                    self._recover(self._root_cause(fault, servers.current), servers.current)

    def _start(self, servers: ServerSet) -> None:
        for name, (first, *_) in grouped(self._pending, lambda key: key.contender).items():
            servers.add(first)
            del self._failed_starts[name]
            if name not in self._started:
                self._started.add(name)
                self._context.progress.advance(estimate.start_seconds(self._context.plan, first))

    def _measure(self, servers: ServerSet) -> None:
        for level in order.by_level(self._pending):
            cells = servers.measure(level)
            for cell in cells:
                member = servers.members[cell.contender]
                self._finish(cell, member, member.figures if cell.status == "ok" else f"{cell.status}: {cell.cause}")
            if any(cell.status == "failed" for cell in cells):
                break
        servers.end()

    def _finish(self, cell: Cell, member: Member, outcome: str) -> None:
        context = self._context
        if not self._profiling:
            context.directory.publish_cell(member.staged, cell)
        elif cell.status != "failed":
            context.directory.publish_aside(member.staged, cell, "profiles")
        self._pending = [key for key in self._pending if key.id != cell.id]
        member.staged = context.directory.stage(member.staged.name)
        context.progress.advance(estimate.cell_seconds(context.plan, cell, profiling=self._profiling), cells=1)
        context.progress.result(f"{context.title(cell)}: {'profile at ' if self._profiling else ''}{outcome}")

    def _root_cause(self, fault: RunFault, member: Member) -> RunFault:
        """sysbench complains of a dead server, and a server of a damaged snapshot or a full disk."""
        space.check(self._context.directory.root, option="--out")
        try:
            if not isinstance(fault, TooShort):
                self._context.host.check_snapshot(member.spec)
            if member.server:
                member.server.check(grace=0 if isinstance(fault, TooShort) else 1)
        except RunFault as cause:
            return cause
        return fault

    def _recover(self, fault: RunFault, member: Member) -> None:
        context, server, warm = self._context, member.server, member.warm
        context.directory.faults += 1
        if context.plan.suite.has_user_data:
            fault = RunFault(*map(masked_failure, (fault.cause, *fault.details)), log=fault.log)
        if not (own := [key for key in self._pending if key.contender == member.spec.contender.id]):
            context.progress.say(f"warning: after its last cell, {fault}")
            return
        key = own[0]
        # A server that keeps failing before its first cell fails them all, and is not tried again for each.
        tries, blamed = (self._tries, key.id) if warm else (self._failed_starts, key.contender)
        tries[blamed] += 1
        last = tries[blamed] >= MOST_ATTEMPTS or isinstance(fault, TooShort)
        for victim in own if last and not warm else [key]:
            cell = failed_cell(context, victim, warm.start if warm else None)
            cell = cell.model_copy(update={"cause": fault.cause, "notes": fault.details})
            files = server.stop_recording(abort=True).files if server else {}
            write_files(member.staged, {**files, "error.log": server.error_log() if server else fault.log})
            if last:
                self._finish(cell, member, f"failed: {fault}")
                continue
            context.progress.result(f"{context.title(key)}: will be tried again, since {fault}")
            if not self._profiling:
                context.directory.publish_aside(member.staged, cell, "attempts")


def fill(context: Context, cells: list[CellKey], *, profiling: bool = False) -> None:
    for shared in context.plan.by_set(cells):
        _Levels(context, shared, profiling=profiling).fill()
