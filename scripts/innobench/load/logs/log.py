"""Opening a query log of either kind."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from innobench.load.logs import general_log, slow_log
from innobench.load.logs.model import Entry
from innobench.util.errors import InputError
from innobench.util.unpacking import UNREADABLE, unpacked

HOW_TO_RECORD = "Record one with slow_query_log = ON, long_query_time = 0 and log_output = FILE."

_BLOCK = 1 << 20
# A log that was cut may begin inside a long statement.
_BLOCKS_TO_FIRST_HEAD = 32
_UNPACK = "Unpack it first. A log may be plain, or compressed once with gzip, xz or bzip2."
_OTHER_FORMATS = {
    rb"\xfebin": ("a binary log, which holds no reads", HOW_TO_RECORD),
    rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){8}|(?:\0[^\0]){8}": ("in UTF-16", "Convert it with: iconv -f UTF-16 -t UTF-8"),
    rb"PK\x03\x04": ("a zip archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("compressed with zstd", _UNPACK),
    rb"\x04\x22\x4d\x18": ("compressed with lz4", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"\x1f\x8b|\xfd7zXZ|BZh\d": ("compressed twice", _UNPACK),
    rb"(?s).{257}ustar[\0 ]": ("a tar archive", _UNPACK),
}
_OTHER_TEXTS = {
    rb"^# at \d+$": "the output of mysqlbinlog, which holds no reads",
    rb"^(?:-- (?:MySQL|MariaDB) dump|(?i:CREATE TABLE|INSERT INTO) )": "a dump or a SQL script, not a query log",
    rb"^\d[^\n]* \[(?:Note|Warning|ERROR|System)\] ": "an error log, not a query log",
    rb"^# (?:Profile|Overall: )": "a report of pt-query-digest, not the log that it was made from",
    rb"\r# (?:User@Host|Query_time): ": "a log whose lines end in CR alone",
}


def entries(*paths: Path, notes: list[str] | None = None) -> Iterator[Entry]:
    """The statements in the log's order. Once the last is read, `notes` has sentences on what the log lacks."""
    connections = 0
    for path in dict.fromkeys(paths):
        first = connections
        for entry in _entries(path, [] if notes is None else notes):
            connections = max(connections, first + entry.connection + 1)
            yield entry._replace(connection=first + entry.connection) if first else entry


def _entries(path: Path, notes: list[str]) -> Iterator[Entry]:
    blocks = _blocks(path, notes)
    start = next(blocks, b"")
    for magic, (what, fix) in _OTHER_FORMATS.items():
        if re.match(magic, start):
            raise InputError(f"{path} is {what}", fix)
    for _ in range(_BLOCKS_TO_FIRST_HEAD):
        # A rotation that truncates the file may leave zeros where the old entries were.
        start = start.lstrip(b"\0")
        slow, general = (log.HEAD.search(b"\n" + start) for log in (slow_log, general_log))
        if slow or general or not (more := next(blocks, b"")):
            break
        start += more
    whole: Iterator[bytes] = itertools.chain([start], blocks)
    if start.count(b"\r\n") == start.count(b"\n") > 0:
        whole = (block.replace(b"\r\n", b"\n") for block in whole)
    if slow and not (general and general.start() < slow.start()):
        yield from slow_log.SlowLog(start, notes).entries(whole)
    elif general:
        yield from general_log.general_entries(whole, notes)
    elif b"started with:" not in start or b"\r# " in start:
        known = (what for sign, what in _OTHER_TEXTS.items() if re.search(sign, start, re.MULTILINE))
        what = next(known, "not a slow log or a general log" if start.strip() else "empty")
        raise InputError(f"{path} is {what}", *notes, HOW_TO_RECORD)


def _blocks(path: Path, notes: list[str]) -> Iterator[bytes]:
    """None ends between a CR and its LF."""
    held = bytearray()
    try:
        with unpacked(path) as file:
            # read() would lose what it had unpacked when it meets the end of a file that is cut off.
            while piece := file.read1(_BLOCK):  # type: ignore[attr-defined]
                held += piece
                if len(held) >= _BLOCK and not held.endswith(b"\r"):
                    yield bytes(held)
                    held.clear()
    except EOFError:
        notes.append("The compressed file is cut off, so the log is read only up to there.")
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read: {error.strerror}") from None
        raise InputError(f"{path} is damaged: {error}", "Copy or compress the log again.") from None
    if held:
        yield bytes(held)
