"""Messages to the user, and how far a long loop has got."""

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from innobench.util.units import format_duration

_Item = TypeVar("_Item")
_FIRST_SECONDS, _LATER_SECONDS = 2, 5
_LONGEST_SILENCE = 7


@dataclass
class Latest:
    """What is being done, and when the user last heard anything."""

    task: str = ""
    said_at: float = 0


LATEST = Latest()


@contextmanager
def heartbeat() -> Iterator[None]:
    """Inside, a line ends each silence of several seconds. It is a timer, since a fork is unsafe beside a thread."""

    def beat(_number: int, _frame: object) -> None:
        if time.monotonic() - LATEST.said_at >= _LONGEST_SILENCE:
            LATEST.said_at = time.monotonic()
            line = f"{LATEST.task or 'working'} ({format_duration(LATEST.said_at - began)} so far)\n"
            # The signal may have come in the middle of a write to the buffered stream.
            with suppress(OSError):
                os.write(2, (("\r\x1b[K" if os.isatty(2) else "") + line).encode(errors="replace"))

    began = LATEST.said_at = time.monotonic()
    previous = signal.signal(signal.SIGALRM, beat)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def reporting(items: Iterable[_Item], total: int, task: str) -> Iterator[_Item]:
    """The items, with a line on standard error every few seconds. A quick loop prints nothing."""
    began = time.monotonic()
    due = began + _FIRST_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) >= due and done < total:
            left = format_duration((now - began) / done * (total - done))
            say(f"{task}: {done:,} of {total:,}, about {left} left")
            due = now + _LATER_SECONDS


def say(message: str) -> None:
    """Messages go to standard error, so that standard output holds only data."""
    LATEST.task, LATEST.said_at = "", time.monotonic()
    print(message, file=sys.stderr, flush=True)
