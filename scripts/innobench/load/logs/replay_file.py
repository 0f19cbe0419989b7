"""The file that workloads/lua/replay.lua reads. Both describe its records, and must agree."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from innobench.load.logs.units import Logged, Unit
from innobench.load.sql import quote_name

_UNIT = struct.Struct("<QIIII")  # bytes that follow, connection, after, statements, flags
_FLAGS_AT = _UNIT.size - 4
_STATEMENT = struct.Struct("<iII")  # class or _USE and the like, length, whether the read warm-up runs it
_REPEATABLE, _READS, _LAST, _CLOSES = 1, 2, 4, 8
# Statements that are not the log's, and are not timed. The first two are not sent again if nothing would change.
_USE, _CLOCK, _OTHER = -1, -2, 0
_CLOCK_SECONDS = 10


@dataclass
class _Written:
    """What the file has told one connection so far. `place` is that of its latest unit."""

    number: int
    database: str = ""
    clock: float = 0
    has_state: bool = False
    place: int = 0
    flags: int = 0


@dataclass(frozen=True)
class ReplayFile:
    """The ids of its `classes` are in the file `ids`, where the first is number 1."""

    path: Path
    ids: Path
    classes: int
    units: int
    has_reads: bool


def _record(kind: int, text: bytes, *, warms: bool) -> bytes:
    return _STATEMENT.pack(kind, len(text), warms) + text


def _records(statement: Logged, kind: int, written: _Written, insert_id: int | None) -> Iterator[bytes]:
    entry = statement.entry
    if statement.database != written.database:
        written.database = statement.database
        yield _record(_USE, f"USE {quote_name(written.database)}".encode(errors="surrogateescape"), warms=True)
    if entry.began and abs(entry.began - written.clock) >= _CLOCK_SECONDS:
        written.clock = entry.began
        yield _record(_CLOCK, b"SET timestamp = %d" % (entry.began - entry.began % _CLOCK_SECONDS), warms=True)
    if insert_id:
        yield _record(_OTHER, b"SET insert_id = %d" % insert_id, warms=False)
    sets_up = statement.of.kind == "session" and statement.autocommit is None
    written.has_state |= statement.of.kind == "session" or statement.is_temporary
    yield _record(kind, entry.text, warms=sets_up or statement.of.kind == "read")


def write(path: Path, units: Iterable[Unit], insert_ids: Mapping[int, int]) -> ReplayFile:
    """`insert_ids` has the first AUTO_INCREMENT value of statements, by their number in the log."""
    classes: dict[str, int] = {}
    connections: dict[int, _Written] = {}
    count, has_reads = 0, False
    with path.open("wb") as file:
        for unit in units:
            written = connections.setdefault(unit.connection, _Written(len(connections)))
            records: list[bytes] = []
            for logged in unit.statements:
                kind = classes.setdefault(logged.of.id, len(classes) + 1)
                records += _records(logged, kind, written, logged.entry.insert_id or insert_ids.get(logged.number))
            if unit.unfinished:
                ends = [b"COMMIT", *([b"UNLOCK TABLES", b"DO RELEASE_ALL_LOCKS()"] if unit.locks else [])]
                records += [_record(_OTHER, text, warms=True) for text in ends]
            kinds = {logged.of.kind for logged in unit.statements}
            # A table may be dropped or changed only when all that came before is done.
            after = 2**32 - 1 if any(logged.changes_schema for logged in unit.statements) else unit.after
            written.place = file.tell()
            written.flags = (0 if unit.locks else _REPEATABLE) | (_READS if "read" in kinds else 0)
            file.write(_UNIT.pack(sum(map(len, records)), written.number, after, len(records), written.flags))
            file.writelines(records)
            count, has_reads = count + 1, has_reads or "read" in kinds
        for written in connections.values():
            file.seek(written.place + _FLAGS_AT)
            file.write(struct.pack("<I", written.flags | _LAST | (_CLOSES if written.has_state else 0)))
    (ids := path.with_name(f"{path.name}.ids")).write_text("\n".join(classes), encoding="ascii")
    return ReplayFile(path, ids, len(classes), count, has_reads)
