"""Opening a query log of either kind."""

import codecs
import itertools
from collections.abc import Iterator
from pathlib import Path

from innobench.errors import InputError
from innobench.queries import general_log, slow_log
from innobench.queries.model import Entry
from innobench.unpacking import UNREADABLE, unpacked

_BLOCK = 1 << 20


def entries(path: Path, notes: list[str] | None = None) -> Iterator[Entry]:
    """The statements in the log's order. `notes` has what the log lacks once the last one is read."""
    notes = [] if notes is None else notes
    blocks = _blocks(path)
    start = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    slow, general = slow_log.HEAD.search(b"\n" + start), general_log.HEAD.search(b"\n" + start)
    if not slow and not general:
        raise InputError(f"{path} is not a slow log or a general log")
    is_slow = slow and (not general or slow.start() < general.start())
    yield from (slow_log.slow_entries if is_slow else general_log.general_entries)(
        itertools.chain([start], blocks), notes
    )


def _blocks(path: Path) -> Iterator[bytes]:
    try:
        with unpacked(path) as file:
            while block := file.read(_BLOCK):
                yield (block + file.readline()).replace(b"\r\n", b"\n")
    except UNREADABLE as error:
        raise InputError(f"{path} cannot be read: {error}") from None
