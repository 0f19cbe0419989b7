"""A cell while it is being measured."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.warm_server import WarmServer
from innobench.load.outcome import SysbenchOutcome
from innobench.model.cell import Cell, CellKey, Start
from innobench.model.vm import NO_MEASUREMENT
from innobench.results.writer import to_json
from innobench.server.protocols import OwnServer, Server
from innobench.util.text import capitalised


@dataclass(frozen=True)
class Result:
    """`summary` has the cell's main figures, for the user who watches."""

    cell: Cell
    summary: str


def failed_cell(context: Context, key: CellKey, start: Start | None) -> Cell:
    """A cell is failed until it is known to be otherwise. It has the fingerprint of the rows that its server had."""
    return Cell(
        **key.model_dump(),
        status="failed",
        start=start.id if start else None,
        host=context.host_of(key),
        client_host=context.client_host,
        attempt=context.directory.next_attempt(key),
        dataset_fingerprint=start.dataset_fingerprint if start else "",
    )


def _clock_offset_ms(server: Server) -> float:
    """Taken for each cell, since two clocks drift apart or are set in the course of a campaign."""
    asked, there, answered = time.time(), server.clock(), time.time()
    return round(1000 * (there - (asked + answered) / 2), 3)


class OpenCell:
    """Making one lets the server settle, and runs the ramp. Its raw files go into the staged `folder`.

    The load runs between `start_recording` and `stop_recording`, and `conclude` comes last.
    """

    outcome: SysbenchOutcome

    def __init__(self, server: WarmServer, key: CellKey, folder: Path) -> None:
        self.server = server
        self.key = key
        self.folder = folder
        self.output = folder / "sysbench.txt"
        write_files(folder, server.workbench.files)
        self._notes, settled = server.settle_and_ramp(key, folder / "ramp.txt")
        self._cell = failed_cell(server.context, key, server.start).changed(
            settled=settled,
            backlog=server.primary.backlog(),
            clock_offset_ms=_clock_offset_ms(server.primary) if key.network else None,
        )

    def start_recording(self, stack: ExitStack, *, pausable: bool = False) -> Callable[[int], None]:
        """Returns what is to be called with sysbench's process id."""
        context, primary = self.server.context, self.server.primary
        primary.start_recording(context.plan.suite.whole_duration, pausable=pausable)
        if context.host.shared_with_client:
            return primary.watch_client
        return stack.enter_context(self.server.client.recording(self.folder, pausable=pausable)).watch_client

    def stop_recording(self, outcome: SysbenchOutcome) -> None:
        on_client = self.server.client.stop_recording()
        recording = self.server.primary.stop_recording()
        for note in (*self._notes, *outcome.notes):
            self.server.context.progress.warn_once(note)
        write_files(self.folder, recording.files)
        self._notes += [*outcome.notes, *recording.notes, *on_client]
        self.outcome = outcome

    def catch_up(self) -> None:
        """Time the work that the load has put off. A server that already ran is its owner's, and is left alone."""
        plan = self.server.context.plan
        if plan.contenders[self.key.contender].can.configure and (before := self._cell.backlog):
            done = cast(OwnServer, self.server.primary).catch_up(before, plan.suite.whole_duration)
            write_files(self.folder, {done.FILE: to_json(done)})

    def unchecked(self, notes: Sequence[str]) -> Result:
        """In place of `conclude`, for a failed cell whose server cannot be asked."""
        return Result(self._cell.changed(notes=[*self._notes, *notes]), "")

    def conclude(self, partners: Sequence[str] = ()) -> Result:
        outcome, broken = self.outcome, self.server.broken_invariant(self.key)
        cell = self._cell.changed(
            status="failed" if broken else outcome.status,
            cause=broken or outcome.cause,
            began=outcome.began,
            ended=outcome.ended,
            stopped=outcome.stopped,
            partners=partners,
            notes=self._notes,
        )
        summary = f"{outcome.run.tps or 0:,.1f} TPS"
        if self.server.context.plan.contenders[self.key.contender].emulated:
            return Result(cell.changed(notes=[*cell.notes, f"{capitalised(NO_MEASUREMENT)}."]), f"emulated, {summary}")
        return Result(cell, summary)
