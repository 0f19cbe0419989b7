"""Logs that a service keeps as events, as CloudWatch and Cloud Logging do. They become the server's text again."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

from innobench.load.logs import general_log, records
from innobench.load.logs.files import Text, in_blocks
from innobench.load.logs.rows import MESSAGE_COLUMNS, Row, as_bytes, value

_TIME = rb"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)[ \t]"
# `aws logs tail` also writes the name of the stream.
_STREAM = rb"(?:([A-Za-z][\w.-]*) )?"
_ENTRY = rb"# (?:Time|User@Host): |(?:%b|\t\t)[ \t]*\d+ +[A-Z]" % general_log.STAMP
_BANNER = rb".*, Version: .*started with:|T[cC][pP] [pP]ort: |Time\s+Id\s+Command"
_BEFORE_ENTRY = re.compile(rb"^%b%b(?=%b)" % (_TIME, _STREAM, _ENTRY), re.MULTILINE)
_BEFORE_EVENT = re.compile(rb"%b%b(?=%b|%b)" % (_TIME, _STREAM, _ENTRY, _BANNER))
_HAS_TIME = re.compile(_TIME).match
_ENOUGH_TO_TELL = 1 << 16


class Event(NamedTuple):
    """Each server has a `stream` of its own. `tie` orders the events of one moment, where the service tells."""

    stream: bytes
    moment: float
    tie: bytes
    text: bytes


def prefixed_events(text: Text) -> Iterator[Event] | None:
    """If it has a time before each entry of the log, or before each line."""
    start = text.start[:_ENOUGH_TO_TELL]
    prefixed = _BEFORE_ENTRY.findall(start)
    if not prefixed or 2 * len(prefixed) < max(start.count(b"Query_time: "), len(general_log.ENTRY.findall(start))):
        return None
    if all(map(_HAS_TIME, start.split(b"\n")[1:-1])):
        return _split(text, re.compile(_TIME + (_STREAM if prefixed[0][1] else b"()")))
    return _split(text, _BEFORE_EVENT)


def _split(text: Text, prefix: re.Pattern[bytes]) -> Iterator[Event]:
    stream, moment, lines = b"", 0.0, list[bytes]()
    for line in text.lines():
        if found := prefix.match(line):
            if lines:
                yield Event(stream, moment, b"", b"".join(lines))
            stream, moment, lines = found[2] or b"", records.epoch(found[1]) or moment, []
        lines.append(line[found.end() :] if found else line)
    yield Event(stream, moment, b"", b"".join(lines))


def event_of(row: Row) -> Event:
    stream = value(row, "logstreamname", "@logstream", "logname") + value(
        row, "resource", "resource.labels.database_id"
    )
    text = value(row, *MESSAGE_COLUMNS) if "start_time" not in row else _slow_entry(row)
    moment = _epoch(value(row, "timestamp", "@timestamp"))
    return Event(as_bytes(stream), moment, as_bytes(value(row, "insertid")), as_bytes(text))


def is_event(row: Row) -> bool:
    return not row.keys().isdisjoint(MESSAGE_COLUMNS) or row.keys() >= {"start_time", "thread_id", "db", "sql_text"}


def _slow_entry(row: Row) -> str:
    """Of a row of the table mysql.slow_log, which has the bare name of a command that is no statement."""
    text, seconds = value(row, "sql_text"), 0.0
    for part in re.findall(r"\d+(?:\.\d+)?", value(row, "query_time")):
        seconds = 60 * seconds + float(part)
    command = "# administrator command: " if general_log.is_command(as_bytes(text)) else ""
    return (
        f"# User@Host: {value(row, 'user_host')}  Id: {value(row, 'thread_id')}\n# Schema: {value(row, 'db')}\n"
        f"# Query_time: {seconds:f}\nSET insert_id={value(row, 'insert_id') or 0},"
        f"timestamp={_epoch(value(row, 'start_time')):f};\n{command}{text};"
    )


def _epoch(stamp: str) -> float:
    """CloudWatch counts in milliseconds."""
    return float(stamp) / 1000 if stamp.isdecimal() else records.epoch(as_bytes(stamp)) or 0


def streams(text: Text, events: Iterable[Event], until_read: ExitStack) -> list[Text]:
    """The log of each server. An export may be in any order, and is often the newest first."""
    # A temporary file, since an export may not fit into memory.
    store = until_read.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
    store.execute("CREATE TABLE events (stream, moment, tie, text)")
    store.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", events)
    store.execute("CREATE INDEX by_stream ON events (stream)")
    names = [name for (name,) in store.execute("SELECT DISTINCT stream FROM events ORDER BY stream")]
    return [Text(text.path, in_blocks(_in_order(store, name))) for name in names]


def _in_order(store: sqlite3.Connection, stream: bytes) -> Iterator[bytes]:
    first, last = (
        store.execute(f"SELECT moment FROM events WHERE stream = ? ORDER BY rowid {way} LIMIT 1", [stream]).fetchone()
        for way in ("ASC", "DESC")
    )
    way = "DESC" if first > last else "ASC"
    for (text,) in store.execute(
        f"SELECT text FROM events WHERE stream = ? ORDER BY moment, tie, rowid {way}", [stream]
    ):
        yield text if text.endswith(b"\n") else text + b"\n"
