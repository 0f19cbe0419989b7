"""Noticing time that a run did not really get: a suspended process or machine, or a clock that was set."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from innobench.util.errors import RunFault

_TICK_SECONDS = 0.5
_LEAST_PAUSE_SECONDS = 1.0
_LEAST_SHARE = 0.005
_LEAST_STEP_SECONDS = 0.5


def _now() -> float:
    """Unlike the monotonic clock, this one goes on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _waits_for_cpu() -> dict[str, float]:
    """The seconds for which each thread of this process was ready to run, while other work had the CPUs."""
    waits = {}
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            waits[task.name] = int((task / "schedstat").read_bytes().split()[1]) / 1e9
    return waits


class PauseWatch:
    """Watches this process, and perhaps a child of it, through a run of that many seconds. Call `close` at the end.

    A thread wakes twice a second. When it is late, and a busy host does not explain that, this process was suspended.
    The server is not watched: if it stalls by itself, that is its result.
    """

    def __init__(self, seconds: float, child: int | None = None) -> None:
        self._allowed = max(_LEAST_PAUSE_SECONDS, _LEAST_SHARE * seconds)
        self._child = child
        self._lost = self._step = 0.0
        self._last = _now()
        self._offset: float | None = None
        self._waits = self._earlier_waits = _waits_for_cpu()
        self._lock, self._ending = threading.Lock(), threading.Event()
        self._look_at_clock()
        self._thread = threading.Thread(target=self._run, name="pauses", daemon=True)
        self._thread.start()

    def check(self) -> None:
        if _now() - self._last > 2 * _TICK_SECONDS:  # the thread has not had its turn since the pause
            self._tick()
        with self._lock:
            self._look_at_clock()
            if self._lost > self._allowed:
                raise RunFault(
                    f"the run was suspended for about {self._lost:.0f} s, so that time was not measured",
                    "Ctrl-Z, SIGSTOP, a frozen container, and a machine that slept or was paused all do this.",
                )
            if abs(self._step) > _LEAST_STEP_SECONDS:
                raise RunFault(
                    f"the clock was set {'forward' if self._step > 0 else 'back'} by {abs(self._step):.1f} s",
                    "Telemetry can then not be matched with the load. Let NTP adjust the clock gradually.",
                )

    def close(self) -> None:
        self._ending.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._ending.wait(_TICK_SECONDS):
            self._tick()

    def _tick(self) -> None:
        with self._lock:
            now, waits = _now(), _waits_for_cpu()
            # Since the tick before the last, because a wait may have fallen between that one's two readings.
            queued = sum(wait - self._earlier_waits.get(task, 0) for task, wait in waits.items())
            late = now - self._last - _TICK_SECONDS - queued
            if self._child_was_stopped():
                self._lost += now - self._last
            elif late > _TICK_SECONDS:
                self._lost += late
            self._last, self._earlier_waits, self._waits = now, self._waits, waits
            self._look_at_clock()

    def _child_was_stopped(self) -> bool:
        """At any moment since the last tick, so that many short stops count too. Linux reports a SIGCONT once."""
        with suppress(ChildProcessError):
            states = (os.WCONTINUED, os.WSTOPPED | os.WNOWAIT) if self._child else ()
            return any(os.waitid(os.P_PID, self._child or 0, state | os.WNOHANG) for state in states)
        return False

    def _look_at_clock(self) -> None:
        before, wall, after = _now(), time.time(), _now()
        if after - before < _LEAST_STEP_SECONDS / 10:
            self._offset = wall - after if self._offset is None else self._offset
            self._step = max(self._step, wall - after - self._offset, key=abs)
