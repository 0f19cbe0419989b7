"""The memory in which drill.lua counts, and from which the harness reads while the load runs."""

import ctypes
import math
import mmap
import os
import time
from typing import Protocol

from innobench.util.record import Record

_BUCKETS, _LOWEST_MS, _HIGHEST_MS = 1024, 0.001, 100_000
_CLOSE_ON_EXEC = 1


def _now_ms() -> float:
    return 1000 * time.monotonic()


class _Page(ctypes.Structure):
    _fields_ = (
        ("mutex", ctypes.c_int64 * 16),
        *((name, ctypes.c_double) for name in ("pace", "opens_ms", "closes_ms", "finished", "retries")),
        *((name, ctypes.c_double) for name in ("longest_silence_ms", "slowest_ms", "next_due_ms", "under_way")),
        ("silent_since_ms", ctypes.c_double),
        ("buckets", ctypes.c_double * _BUCKETS),
    )


class Counts(Record):
    """All but `marks` are counted from the opening of the window on.

    longest_silence  the most seconds in which transactions were under way, and none finished
    latencies        milliseconds and count, in the buckets of sysbench's own histogram
    marks            for each thread, the number of its last mark that the server has acknowledged
    """

    retries: int
    longest_silence: float
    slowest_ms: float
    latencies: list[tuple[float, int]]
    marks: list[int]


class Gauge(Protocol):
    """For one run of sysbench, which opens `path` on the machine where it runs."""

    path: str

    def open_window(self) -> None: ...

    def close_window(self, seconds: float) -> None:
        """A load with a pace ends by itself, once it has done all that is due within that time from now."""

    def finished(self) -> int: ...

    def counts(self) -> Counts: ...

    def close(self) -> None: ...


class LocalGauge(Gauge):
    """With a `pace`, so many transactions are due each second."""

    def __init__(self, threads: int, pace: int | None = None) -> None:
        marks = ctypes.c_double * threads
        # A thread that writes to a mapped file on a disk may have to wait for that disk.
        self._file: int = ctypes.CDLL(None).memfd_create(b"innobench-gauge", _CLOSE_ON_EXEC)
        os.ftruncate(self._file, ctypes.sizeof(_Page) + ctypes.sizeof(marks))
        memory = mmap.mmap(self._file, 0)
        self._page, self._marks = _Page.from_buffer(memory), marks.from_buffer(memory, ctypes.sizeof(_Page))
        self._page.pace, self._page.opens_ms, self._page.closes_ms = pace or 0, math.inf, math.inf
        self.path = f"/proc/{os.getpid()}/fd/{self._file}"

    def close(self) -> None:
        os.close(self._file)

    def open_window(self) -> None:
        self._page.opens_ms = _now_ms()

    def close_window(self, seconds: float) -> None:
        self._page.closes_ms = _now_ms() + 1000 * seconds

    def finished(self) -> int:
        return int(self._page.finished)

    def counts(self) -> Counts:
        page, step = self._page, (_HIGHEST_MS / _LOWEST_MS) ** (1 / (_BUCKETS - 1))
        return Counts(
            marks=[int(number) for number in self._marks],
            retries=int(page.retries),
            longest_silence=page.longest_silence_ms / 1000,
            slowest_ms=page.slowest_ms,
            latencies=[(round(_LOWEST_MS * step**at, 3), int(count)) for at, count in enumerate(page.buckets) if count],
        )
