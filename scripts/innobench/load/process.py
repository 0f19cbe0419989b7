"""A running sysbench: its live output, its outer deadline, and the orders that control.lua reads."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from innobench.load.outcome import Observed
from innobench.load.program import GO, STOP, Program
from innobench.results.sysbench_intervals import Interval, parse_interval

# sysbench gives its threads 30 s to connect, but starts counting only once it has created them all.
_START_SECONDS = 120
# After a fatal error the other threads may wait for ever on the one that failed.
_FATAL_SECONDS = 5


@dataclass(eq=False)
class SysbenchProcess:
    """`failing` is set once it has printed a fatal error, and `closed` once its output has ended.

    Its output goes through `mask`, if there is one, before it reaches the log.
    """

    program: Program
    log: IO[bytes]
    seconds: int
    grace: float
    mask: Callable[[str], str] | None

    def __post_init__(self) -> None:
        self.pid = self.program.pid
        self.observed = Observed(deadline=time.monotonic() + _START_SECONDS)
        self.failing = self.closed = False
        self._pending = b""

    def text(self) -> str:
        return Path(self.log.name).read_text(encoding="utf-8", errors="replace")

    def intervals(self) -> Iterator[Interval]:
        """Its line for each second, until it ends or the deadline comes."""
        while not self.closed and (left := self.observed.deadline - time.monotonic()) > 0:
            yield from filter(None, map(parse_interval, self._read(min(left, 3600))))
        if self.closed:
            left = self.observed.deadline - time.monotonic()
            self.observed.exit_code = self.program.wait(max(left, _FATAL_SECONDS))
        self.observed.ended = self.observed.ended or time.time()

    def await_threads(self) -> bool:
        """Whether they all connected."""
        observed = self.observed
        while not (observed.began or self.closed) and (left := observed.deadline - time.monotonic()) > 0:
            self._read(left)
        return observed.began is not None

    def ask_to_end(self) -> None:
        """Each thread finishes its transaction first."""
        self.observed.deadline = time.monotonic() + (_FATAL_SECONDS if self.failing else self.grace)
        self.program.order(STOP)

    def release_threads(self) -> None:
        self.program.order(GO)

    def run_until(self, moment: float) -> None:
        """Wait for that time on the monotonic clock, or for the end of its output."""
        while not self.closed and (left := moment - time.monotonic()) > 0:
            self._read(left)

    def _read(self, timeout: float) -> list[str]:
        """Copy what it prints to the log, and return the whole lines. This sleeps unless sysbench prints."""
        if (chunk := self.program.read(timeout)) is None:
            return []
        self.closed = not chunk
        *whole, self._pending = (self._pending + chunk).split(b"\n")
        lines, observed = [line.decode(errors="replace") for line in whole], self.observed
        if self.mask:
            rest = self._pending.decode(errors="replace") if self.closed else ""
            chunk = self.mask("\n".join([*lines, rest])).encode()
        self.log.write(chunk)
        for line in lines:
            if line.startswith("Threads started!") and observed.began is None:
                observed.began, observed.deadline = time.time(), time.monotonic() + self.seconds + self.grace
            elif line.startswith(("Latency histogram", "SQL statistics:")):
                observed.ended = observed.ended or time.time()
            elif line.startswith("FATAL:"):
                self.failing, observed.deadline = True, min(observed.deadline, time.monotonic() + _FATAL_SECONDS)
        return lines
