"""The general logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.load.logs import records
from innobench.load.logs.model import Entry
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import kind_of
from innobench.sqltext.statements import PREPARED, quotes_close, statements, used_database
from innobench.util.text import count

_STAMP = rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[-+]\d\d:\d\d)?|\d{6} [ \d]?\d:\d\d:\d\d"
_COMMANDS = (
    rb"Query|Execute|Prepare|Close stmt|Reset stmt|Connect(?: Out)?|Quit|Init DB|Change user|Reset [Cc]onnection|Ping"
    rb"|Field List|Statistics|Refresh|Shutdown|Processlist|Kill|Debug|Set option|Fetch|Long Data|Create DB|Drop DB"
    rb"|Sleep|Time|Delayed insert|Binlog Dump(?: GTID)?|Table Dump|Register (?:Slave|Replica)|Daemon|Error"
    rb"|Bulk_execute|[Cc]lone"
)
# Older servers and MariaDB write the time only when the second has changed.
HEAD = re.compile(rb"(\n(?:%b|\t| {8})[ \t]*\d+ +(?:%b)(?:\t| +|(?=\r?\n)))" % (_STAMP, _COMMANDS))
_HEAD_FIELDS = re.compile(rb"\n(%b|)\s*(\d+) +(.*\S)" % _STAMP).match
_CUT_HEAD = re.compile(rb"\n(?:\d{4}[-\d][-\d:.+ TZ]*|\t\t +)(?:\s*\d+ ?[A-Za-z ]*|\s*)\Z").search
_LOGIN = re.compile(rb"(?s).*?@.*? on ?(.*?)(?: ?using [\w/ ]+)?").fullmatch
_STATEMENT_NUMBER = re.compile(rb"\A\[\d+\] ")


def general_entries(blocks: Iterable[bytes], notes: list[str]) -> Iterator[Entry]:
    connections = records.LoggedConnections()
    began, in_routines = None, 0
    for head, body, is_last in records.records(blocks, HEAD):
        if is_last and (cut := _CUT_HEAD(body)):
            body = body[: cut.start() + 1]
        if is_last and not (body.endswith(b"\n") and quotes_close(body)):
            notes.append(records.CUT_END)
            break
        text = (records.split_banner(body)[0] if b"\n" in body else body).strip(b"; \t\r\n")
        if not (fields := _HEAD_FIELDS(head)):
            notes += [records.CUT_START] if text else []
            continue
        stamp, thread, command = fields.groups()
        if stamp:
            began = records.epoch(stamp)
        if command not in (b"Query", b"Execute"):
            _follow(connections, thread, command, text)
            continue
        connection = connections.get(thread)
        # MariaDB logs as one the statements that a client sent together.
        for statement in statements(_STATEMENT_NUMBER.sub(b"", text) if text.startswith(b"[") else text):
            if (database := used_database(statement)) is not None:
                connection.database = database
            elif PREPARED.match(statement):
                continue
            elif _is_from_routine(statement):
                in_routines += 1
            else:
                yield Entry(connections.number(connection), connection.database, statement, began)
    notes.append("A general log does not tell how long a statement took. A slow log with long_query_time = 0 does.")
    if in_routines:
        notes.append(
            f"Left out: {count(in_routines, 'statement')} that triggers and stored routines ran. A general log does"
            " not mark these, so others of them may count as a client's. A slow log has no such doubt."
        )


def _follow(connections: records.LoggedConnections, thread: bytes, command: bytes, text: bytes) -> None:
    if command == b"Init DB":
        if not text.startswith(b"Access denied for user"):
            connections.get(thread).database = text.decode(errors="replace")
    elif command.lower() == b"reset connection":
        connections.get(thread).number = None
    elif command in (b"Quit", b"Connect", b"Change user"):
        connections.end(thread)
        if login := _LOGIN(text):
            connections.get(thread).database = login[1].decode(errors="replace")


def _is_from_routine(text: bytes) -> bool:
    """A routine's variables are logged as NAME_CONST, and a trigger speaks of NEW or OLD without giving that name."""
    lower = text.lower()
    if b"name_const(" not in lower and b"new." not in lower and b"old." not in lower:
        return False
    query = fingerprint(text)
    if kind_of(query) == "definition":
        return False
    rows = {row for row in ("new", "old") if re.search(rf"(?<![\w$.`]){row}\.", query)}
    return "name_const(?" in query or any(not re.search(rf"\b{row}\b(?!\.)", query.lower()) for row in rows)
