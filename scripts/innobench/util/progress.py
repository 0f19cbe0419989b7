"""Messages to the user, and how far a long loop has got."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from innobench.util.units import format_duration

_Item = TypeVar("_Item")
_FIRST_SECONDS, _LATER_SECONDS = 2, 5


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
    print(message, file=sys.stderr, flush=True)
