"""A short probe of the data directory's disk, on a file that has no name and so cannot be left behind."""

import fcntl
import mmap
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from innobench.util.units import KIB, MIB

PAGE = 16 * KIB
DEPTH = 16
_MOST_BYTES = 128 * MIB
_PHASE_SECONDS = 0.25


@dataclass(frozen=True)
class Probe:
    """`iops` counts random writes of one InnoDB page, which is what `innodb_io_capacity` budgets."""

    direct_io: bool = False
    fsync_ms: float | None = None
    iops: int | None = None
    read_iops: int | None = None
    failure: str = ""


def _random_buffer(size: int) -> mmap.mmap:
    """Direct I/O needs aligned memory, and a compressing file system would write zeros faster than real data."""
    buffer = mmap.mmap(-1, size)
    buffer.write(os.urandom(size))
    return buffer


def _try_direct_io(descriptor: int) -> bool:
    flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags | os.O_DIRECT)
        os.pwrite(descriptor, _random_buffer(PAGE), 0)
    except OSError:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
        return False
    return True


def _fill(descriptor: int) -> int:
    """Allocate the file's blocks first, so that the timed writes change no metadata."""
    chunk, size, deadline = _random_buffer(MIB), 0, time.monotonic() + _PHASE_SECONDS
    while not size or (size < _MOST_BYTES and time.monotonic() < deadline):
        size += os.pwrite(descriptor, chunk, size)
    os.fsync(descriptor)
    return size


def _fsync_ms(descriptor: int) -> float:
    block, deadline = _random_buffer(4 * KIB), time.monotonic() + _PHASE_SECONDS
    times: list[float] = []
    while not times or (len(times) < 200 and time.monotonic() < deadline):
        began = time.perf_counter()
        os.pwrite(descriptor, block, len(times) * len(block))
        os.fsync(descriptor)
        times.append(time.perf_counter() - began)
    return round(statistics.median(times) * 1000, 3)


def _iops(descriptor: int, size: int, transfer: Callable[[int, list[mmap.mmap], int], int]) -> int:
    began = time.monotonic()

    def work(seed: int) -> int:
        page, offsets, done = _random_buffer(PAGE), random.Random(seed), 0
        while not done or time.monotonic() < began + _PHASE_SECONDS:
            transfer(descriptor, [page], offsets.randrange(size // PAGE) * PAGE)
            done += 1
        return done

    with ThreadPoolExecutor(DEPTH) as pool:
        done = sum(pool.map(work, range(DEPTH)))
    os.fsync(descriptor)
    return max(1, round(done / (time.monotonic() - began)))


def probe_disk(folder: Path) -> Probe:
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            descriptor = file.fileno()
            direct = _try_direct_io(descriptor)
            size = _fill(descriptor)
            fsync_ms = _fsync_ms(descriptor)
            if not direct:
                # Buffered transfers would measure the page cache.
                return Probe(fsync_ms=fsync_ms)
            return Probe(True, fsync_ms, _iops(descriptor, size, os.pwritev), _iops(descriptor, size, os.preadv))
    except OSError as error:
        return Probe(failure=error.strerror or str(error))
