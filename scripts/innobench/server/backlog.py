"""Letting a server finish the work that the last load left, so that it does not slow the next level."""

import time
from collections.abc import Mapping

from innobench.server.session import Session
from innobench.telemetry import status

# Page cleaners wake once a second, so a shorter silence proves nothing.
QUIET_SECONDS = 1.2
_POLL_SECONDS = 0.1
_LITTLE_HISTORY = 500
_LITTLE_FLUSHING = 0.005


def _flushed(counters: Mapping[str, float]) -> float:
    return counters.get("innodb_pages_written", 0) / max(counters.get("innodb_buffer_pool_pages_total", 0), 1)


def settle(server: Session, bound: float) -> bool:
    """Wait until purge has caught up and flushing has stopped, for at most `bound` seconds. True if they have.

    Dirty pages need not reach zero: MariaDB keeps them for as long as nothing presses.
    """
    deadline = time.monotonic() + bound
    quiet_since, mark = time.monotonic(), None
    while True:
        with server.talking():
            counters = status.sample(server.connection)
        now = time.monotonic()
        if mark is None or _flushed(counters) - mark > _LITTLE_FLUSHING:
            quiet_since, mark = now, _flushed(counters)
        clean = not counters.get("innodb_buffer_pool_pages_dirty")
        purged = counters.get("innodb_history_list_length", 0) <= _LITTLE_HISTORY
        if purged and (clean or now - quiet_since >= QUIET_SECONDS):
            return True
        if now >= deadline:
            return False
        time.sleep(min(_POLL_SECONDS, deadline - now))
