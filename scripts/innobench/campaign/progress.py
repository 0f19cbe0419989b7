"""Telling the user what is happening, on standard error and at almost no cost to the measurement."""

import shutil
import sys
import time

from innobench.util.progress import LATEST
from innobench.util.units import format_duration

_PLAIN_LINE_SECONDS = 30


class Progress:
    """A terminal gets one line that is redrawn. A log gets a plain line for each step, and the TPS now and then."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._step = ""
        self._warned: set[str] = set()
        self._printed = time.monotonic()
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
        self._write(f"\r\x1b[K{message}\n" if self._terminal else f"{message}\n")
        self._printed = time.monotonic()

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.say(f"warning: {message}")

    def step(self, text: str, *, minor: bool = False) -> None:
        """A minor step is left out of a log, unless it lasts."""
        self._step = LATEST.task = text
        if self._terminal or not minor:
            self._show(text)

    def live(self, second: int, seconds: int, tps: float | None = None) -> None:
        if self._terminal or time.monotonic() - self._printed >= _PLAIN_LINE_SECONDS:
            self._show(f"{self._step} {second}/{seconds}s" + ("" if tps is None else f", {tps:,.0f} TPS"))

    def result(self, text: str) -> None:
        self.say(self._counter() + text)

    def close(self) -> None:
        self._write("\r\x1b[K" if self._terminal else "")

    def _counter(self) -> str:
        if not self._total:
            return ""
        return f"[{self._done:>{len(str(self._total))}}/{self._total}, {format_duration(self.seconds_left())} left] "

    def _show(self, text: str) -> None:
        if self._terminal:
            self._write(f"\r\x1b[K{(self._counter() + text)[: shutil.get_terminal_size().columns - 1]}")
        else:
            self.result(text)

    @staticmethod
    def _write(text: str) -> None:
        LATEST.said_at = time.monotonic()
        print(text, end="", file=sys.stderr, flush=True)
