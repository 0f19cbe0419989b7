"""Telling the user what is happening, on standard error and at almost no cost to the measurement."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from innobench.model.cell import Cell
from innobench.util.grouping import grouped
from innobench.util.progress import LATEST
from innobench.util.text import count
from innobench.util.units import format_duration

if TYPE_CHECKING:
    from innobench.util.status_line import StatusLine

_PLAIN_LINE_SECONDS = 30


class _Limit:
    """At most `most` redraws in any stretch of so many `seconds`."""

    def __init__(self, most: int, seconds: float) -> None:
        self._seconds, self._times = seconds, deque([-math.inf] * most, most)

    def allows(self) -> bool:
        if allowed := (now := time.monotonic()) - self._times[0] >= self._seconds:
            self._times.append(now)
        return allowed


class _Finished(NamedTuple):
    at: float
    block: str
    contender: str
    threads: int
    rate: int | None
    outcome: str


def _status_line() -> "StatusLine":
    from innobench.util.status_line import StatusLine

    return StatusLine()


class Progress:
    """A terminal gets a progress bar. A log gets a plain line for each step, and the TPS now and then."""

    def __init__(self) -> None:
        self._terminal = _status_line() if sys.stderr.isatty() else None
        self._step = ""
        self._warned: set[str] = set()
        self._untold: list[_Finished] = []
        self._printed = time.monotonic()
        # sysbench reports once a second, but two reports may be read at once.
        self._live_limit = _Limit(4, 3)
        # A new step is shown at once, since no timer would show it later. Only a flood of them is thinned out.
        self._step_limit = _Limit(8, 4)
        self._done = self._total = 0
        self._began = self._marked = time.monotonic()
        self._expected_left = self._expected_spent = 0.0

    def expect(self, cells_done: int, cells: int, seconds: float) -> None:
        self._done, self._total = cells_done, cells
        self._began = self._marked = time.monotonic()
        self._expected_left, self._expected_spent = seconds, 0.0

    def advance(self, seconds: float, cells: int = 0) -> None:
        """Count work as done. `seconds` is what the plan allowed for it."""
        self._done += cells
        self._marked = time.monotonic()
        self._expected_left -= seconds
        self._expected_spent += seconds

    def seconds_left(self) -> float:
        """The plan's figure, corrected by how the plan has held so far."""
        pace = (self._marked - self._began + 30) / (self._expected_spent + 30)
        return max(0.0, self._expected_left * pace - (time.monotonic() - self._marked))

    def say(self, message: str) -> None:
        self._tell_cells()
        self._print(message)

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.say(f"warning: {message}")

    def step(self, text: str, *, minor: bool = False) -> None:
        """A minor step is left out of a log, unless it lasts."""
        self._step = LATEST.task = text
        if not minor or (self._terminal and self._step_limit.allows()):
            self._show(text)

    def live(self, second: int, seconds: int, tps: float | None = None) -> None:
        now = time.monotonic()
        if self._untold and now - self._untold[0].at >= _PLAIN_LINE_SECONDS:
            self._tell_cells()
        if self._live_limit.allows() if self._terminal else now - self._printed >= _PLAIN_LINE_SECONDS:
            self._show(f"{self._step} {second}/{seconds}s" + ("" if tps is None else f", {tps:,.0f} TPS"))

    def result(self, text: str) -> None:
        self.say(self._counter() + text)

    def finished(self, cell: Cell, label: str, title: Callable[..., str], outcome: str, *, last: bool) -> None:
        """Cells that ran on the same servers share a line, which is written after the `last` of them.

        A cell that is not valid is told at once, and no figure waits for long. `title` is that of the context.
        """
        if cell.status != "ok":
            self.result(f"{title(cell)}: {outcome}")
            return
        block = title(cell, level=False, contender=False)
        self._untold.append(_Finished(time.monotonic(), block, label, cell.threads, cell.rate, outcome))
        if last:
            self._tell_cells()

    def close(self) -> None:
        self._tell_cells()
        self._write(self._terminal.erased() if self._terminal else "")

    def _tell_cells(self) -> None:
        rows, self._untold = grouped(self._untold, lambda cell: (cell.block, cell.contender)).values(), []
        for (block, levels), alike in grouped(rows, lambda row: (row[0].block, _levels(row))).items():
            figures = ", ".join(f"{row[0].contender} ({_outcomes(row)})" for row in alike)
            self._print(f"{self._counter()}{block}, {levels}: {figures}")

    def _counter(self) -> str:
        if not self._total:
            return ""
        return f"[{self._done:>{len(str(self._total))}}/{self._total}, {format_duration(self.seconds_left())} left] "

    def _show(self, text: str) -> None:
        if self._terminal:
            self._write(self._terminal.status(self._counter() + text, self._done, self._total))
        else:
            self.result(text)

    def _print(self, message: str) -> None:
        self._write(self._terminal.message(message) if self._terminal else f"{message}\n")
        self._printed = time.monotonic()

    @staticmethod
    def _write(text: str) -> None:
        LATEST.said_at = time.monotonic()
        print(text, end="", file=sys.stderr, flush=True)


def _levels(row: list[_Finished]) -> str:
    """In the order of the figures."""
    *others, final = row
    if final.rate or any(cell.rate for cell in others):
        return " / ".join(count(cell.threads, "thread") + (f" at {cell.rate}/s" if cell.rate else "") for cell in row)
    return " / ".join([*(str(cell.threads) for cell in others), count(final.threads, "thread")])


def _outcomes(row: list[_Finished]) -> str:
    """Plain figures share their unit."""
    *others, final = (cell.outcome for cell in row)
    if all(outcome.count(" ") == 1 and outcome.endswith(" TPS") for outcome in (*others, final)):
        others = [outcome.removesuffix(" TPS") for outcome in others]
    return " / ".join([*others, final])
