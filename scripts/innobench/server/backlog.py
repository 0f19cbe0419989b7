"""The work that the last load left: letting a server finish it, so that it does not slow the next level."""

import errno
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.model.cell import Backlog
from innobench.server.session import Session

Counters = Mapping[str, float]

# Page cleaners wake once a second, so a shorter silence proves nothing.
QUIET_SECONDS = 1.2
STUCK_SECONDS = 180
_LITTLE_HISTORY = 500
_SHARE_OF_IO_CAPACITY = 0.1
_SHARE_OF_POOL = 0.005
_HISTORY, _DIRTY = "innodb_history_list_length", "innodb_buffer_pool_pages_dirty"


@contextmanager
def showing_progress(server: Session) -> Iterator[None]:
    """MySQL shortens the history list only once in 128 batches of purge, which take two minutes when it is idle."""
    name = "innodb_purge_rseg_truncate_frequency"
    usual = server.show(f"VARIABLES LIKE '{name}'").get(name)
    if usual:
        server.query(f"SET GLOBAL {name} = 1")
    yield
    if usual:
        server.query(f"SET GLOBAL {name} = {int(usual)}")


def settle(server: Session, bound: float) -> bool | None:
    [(io_capacity,)] = server.query("SELECT @@innodb_io_capacity")
    settled = wait(server.counters, io_capacity, bound)
    # MySQL does not tell a guest how far purge is behind.
    return None if settled and server.admin.guest and _HISTORY not in server.counters() else settled


def wait(sample: Callable[[], Counters], io_capacity: int, bound: float) -> bool | None:
    """Wait until purge has caught up and flushing has stopped, for as long as either gets on, up to `bound` seconds.

    True if they have, False if work is left, and None if the bound is too short to tell. Dirty pages need not reach
    zero: MariaDB keeps them for as long as nothing presses.
    """
    first = sample()
    pool_share = _SHARE_OF_POOL * first.get("innodb_buffer_pool_pages_total", 0)
    few_pages = min(_SHARE_OF_IO_CAPACITY * io_capacity * QUIET_SECONDS, pool_share)
    counters, mark, lowest = first, first.get("innodb_pages_written", 0), dict(first)
    began = now = quiet_since = progressed = time.monotonic()
    while True:
        if (written := counters.get("innodb_pages_written", 0)) - mark > few_pages:
            quiet_since, mark = now, written
        for name in (_HISTORY, _DIRTY):
            if counters.get(name, 0) < lowest.get(name, 0):
                lowest[name], progressed = counters[name], now
        purged = counters.get(_HISTORY, 0) <= _LITTLE_HISTORY
        if purged and (not counters.get(_DIRTY) or now - quiet_since >= QUIET_SECONDS):
            return True
        if (left := min(began + bound, progressed + STUCK_SECONDS) - now) <= 0:
            return None if purged and quiet_since == began else False
        time.sleep(min(0.1 if now - began < 10 else 0.4, left))
        counters, now = sample(), time.monotonic()


def read(server: Session) -> Backlog:
    counters = server.counters()
    age = counters.get("innodb_checkpoint_age")
    if age is None and _HISTORY in counters and not server.admin.guest:  # MySQL before 8.0.30
        [(*_, monitor)] = server.query("SHOW ENGINE INNODB STATUS")
        if found := re.search(r"^Log sequence number +(\d+)$.*?^Last checkpoint at +(\d+)$", monitor, re.M | re.S):
            age = int(found[1]) - int(found[2])
    figures = {
        "history_length": counters.get(_HISTORY),
        "dirty_pages": counters.get(_DIRTY),
        "checkpoint_age_bytes": age,
    }
    return Backlog.model_validate(figures)


def _written_bytes(descriptor: int) -> int:
    """A file system counts reserved space as a hole."""
    written = end = 0
    try:
        while True:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            written += end - start
    except OSError as error:
        if error.errno != errno.ENXIO:  # no more data
            raise
    return written


def redo_written(data: Path) -> float | None:
    """The share of the redo log that has been written, or None if the log is not in this data directory.

    The first write to space that is only reserved costs more.
    """
    written = size = 0
    for path in (*data.glob("ib_logfile*"), *data.glob("#innodb_redo/*")):
        # MySQL renames its files as it uses them.
        with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            written += _written_bytes(file.fileno())
            size += os.fstat(file.fileno()).st_size
    return round(written / size, 3) if size else None
