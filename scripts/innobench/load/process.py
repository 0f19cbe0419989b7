"""A running sysbench: its live output, its outer deadline, and the orders that control.lua reads."""

import os
import select
import signal
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from mmap import mmap
from pathlib import Path
from typing import IO

from innobench.load.outcome import Observed
from innobench.results.sysbench_intervals import Interval, parse_interval
from innobench.util.errors import RunFault

GO, STOP, WAIT = b"0", b"1", b"2"
# The origin of its own clock, and what that clock read at the start of this turn and of the one before.
_CLOCK, _CLOCK_OFFSET = struct.Struct("3d"), 8
_STILL = os.WSTOPPED | os.WEXITED | os.WNOWAIT

# sysbench gives its threads 30 s to connect, but starts counting only once it has created them all.
_START_SECONDS = 120
# After a fatal error the other threads may wait for ever on the one that failed.
_FATAL_SECONDS = 5


def first_line(order: bytes) -> bytes:
    """The order, and room for the clock. sysbench also reads the file for options, and skips this line."""
    return order.ljust(_CLOCK_OFFSET + _CLOCK.size, b"0") + b"\n"


@dataclass(eq=False)
class SysbenchProcess:
    """`failing` is set once it has printed a fatal error, and `closed` once its output has ended.

    Its output goes through `mask`, if there is one, before it reaches the log.
    """

    popen: subprocess.Popen[bytes]
    control: mmap
    log: IO[bytes]
    seconds: int
    grace: float
    mask: Callable[[str], str] | None

    def __post_init__(self) -> None:
        assert self.popen.stdout
        self.pid = self.popen.pid
        self.observed = Observed(deadline=time.monotonic() + _START_SECONDS)
        self.failing = self.closed = False
        self._output = self.popen.stdout.fileno()
        self._pending = b""
        self._turn_began = 0.0
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)

    def text(self) -> str:
        return Path(self.log.name).read_text(encoding="utf-8", errors="replace")

    def intervals(self) -> Iterator[Interval]:
        """Its line for each second, until it ends or the deadline comes."""
        while not self.closed and (left := self.observed.deadline - time.monotonic()) > 0:
            yield from filter(None, map(parse_interval, self._read(min(left, 3600))))
        if self.closed:
            with suppress(subprocess.TimeoutExpired):
                left = self.observed.deadline - time.monotonic()
                self.observed.exit_code = self.popen.wait(max(left, _FATAL_SECONDS))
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
        self.control[:1] = STOP

    def release_threads(self) -> None:
        self.control[:1] = GO

    def run_until(self, moment: float) -> None:
        """Wait for that time on the monotonic clock, or for the end of its output."""
        while not self.closed and (left := moment - time.monotonic()) > 0:
            self._read(left)

    def pause(self) -> None:
        """Returns when all its threads stand still, or it has ended."""
        state = None
        while not state or state.si_code == os.CLD_CONTINUED:  # by something else, before it was seen to stop
            with suppress(ChildProcessError):  # which is the answer for one that has ended
                os.waitid(os.P_PID, self.pid, os.WCONTINUED | os.WNOHANG)
            os.kill(self.pid, signal.SIGSTOP)
            state = os.waitid(os.P_PID, self.pid, _STILL | os.WCONTINUED)

    def require_stopped(self) -> None:
        if not os.waitid(os.P_PID, self.pid, _STILL | os.WNOHANG):
            raise RunFault("sysbench ran outside its turn", "Something else sent it SIGCONT.")

    def resume(self, origin: float, seconds: float) -> None:
        """Its own clock goes on from `seconds`, and reads zero at `origin` on the monotonic clock."""
        _CLOCK.pack_into(self.control, _CLOCK_OFFSET, 1000 * origin, 1000 * seconds, 1000 * self._turn_began)
        self._turn_began = seconds
        os.kill(self.pid, signal.SIGCONT)

    def _read(self, timeout: float) -> list[str]:
        """Copy what it prints to the log, and return the whole lines. This sleeps unless sysbench prints."""
        if not self._poll.poll(timeout * 1000):
            return []
        chunk = os.read(self._output, 65_536)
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
