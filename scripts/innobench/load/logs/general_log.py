"""The general logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.load.logs import prepared, records
from innobench.load.logs.model import Entry
from innobench.load.logs.reading import CUT_END, CUT_START, Reading, is_ordinary
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import kind_of
from innobench.sqltext.statements import quotes_close, statements, used_database

STAMP = rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[-+]\d\d:\d\d)?|\d{6} [ \d]?\d:\d\d:\d\d"
_COMMANDS = (
    rb"Query|Execute|Prepare|Close stmt|Reset stmt|Connect(?: Out)?|Quit|Init DB|Change user|Reset [Cc]onnection|Ping"
    rb"|Field List|Statistics|Refresh|Shutdown|Processlist|Kill|Debug|Set option|Fetch|Long Data|Create DB|Drop DB"
    rb"|Sleep|Time|Delayed insert|Binlog Dump(?: GTID)?|Table Dump|Register (?:Slave|Replica)|Daemon|Error"
    rb"|Bulk_execute|[Cc]lone"
)
# Cloud SQL writes the account before the connection's id, and the server's id after it.
_IDS = rb"(?:%b|\t| {8})[ \t]*\d+|(?:%b)\t[^\t\n]*\] *\d+ +\d+" % (STAMP, STAMP)
# A command that is not listed above, and a line of the error log, which in a container may go to the same place.
_OTHER = rb"\d{4}-\S{20,27}\t *\d+ [A-Z][A-Za-z_ ]+\t|(?:%b) +\d+ \[(?:Note|Warning|ERROR|System)\] " % STAMP
# Older servers and MariaDB write the time only when the second has changed.
ENTRY = re.compile(rb"\n(?:%b) +(?:%b)(?:\t| +|(?=\r?\n))" % (_IDS, _COMMANDS))
_HEAD = re.compile(rb"(\n(?:%b|%b))" % (ENTRY.pattern.removeprefix(rb"\n"), _OTHER))
_HEAD_FIELDS = re.compile(rb"\n(%b|)(?:\s*|\t.*\] *)(\d+) +(?:\d+ +)?(.*\S)" % STAMP).match
_CUT_HEAD = re.compile(rb"\n(?:\d{4}[-\d][-\d:.+ TZ]*|\t\t +)(?:\s*\d+ ?[A-Za-z ]*|\s*)\Z").search
_LOGIN = re.compile(rb"(?s).*?@.*? on ?(.*?)(?: ?using [\w/ ]+)?").fullmatch
_STATEMENT_NUMBER = re.compile(rb"\A\[\d+\] ")
_NO_TIMES = "A general log does not tell how long a statement took. A slow log with long_query_time = 0 does."
_IN_ROUTINES = (
    "Left out: {} that triggers and stored routines ran. A general log does not mark these, so others of them may count"
    " as a client's. A slow log has no such doubt."
)

is_command = re.compile(_COMMANDS).fullmatch


def general_entries(blocks: Iterable[bytes], reading: Reading) -> Iterator[Entry]:
    connections = reading.connections
    began, has_texts = None, False
    # Until the log shows that it has the texts which EXECUTE ran, an EXECUTE waits for its connection's next line.
    waiting: dict[bytes, Entry] = {}
    for head, body, is_last in records.records(blocks, _HEAD):
        if is_last and (cut := _CUT_HEAD(body)):
            body = body[: cut.start() + 1]
        if is_last and not (body.endswith(b"\n") and quotes_close(body)):
            reading.lose(CUT_END)
            break
        if b"\n" in body:
            body, banner = records.split_banner(body)
            reading.see_banner(banner)
        text = body.strip(b"; \t\r\n")
        if not (fields := _HEAD_FIELDS(head)):
            if text:
                reading.lose(CUT_START)
            continue
        stamp, thread, command = fields.groups()
        if stamp:
            began = records.epoch(stamp)
        is_query = command == b"Query"
        has_texts = has_texts or (not is_query and command in (b"Prepare", b"Execute"))
        if waiting and (execute := waiting.pop(thread, None)) and not has_texts:
            yield from _waited(thread, execute, reading)
        if not is_query and command != b"Execute":
            _follow(connections, thread, command, text)
            continue
        connection = connections.get(thread)
        # MariaDB logs as one the statements that a client sent together.
        for statement in statements(_STATEMENT_NUMBER.sub(b"", text) if text.startswith(b"[") else text):
            is_special = connection.is_dump or not is_ordinary(statement)
            if is_special and (database := used_database(statement)) is not None:
                connection.database = database
            elif is_special and prepared.executes(statement):
                if not has_texts:
                    waiting[thread] = Entry(0, connection.database, statement, began)
            elif is_special and not reading.admits(connection, statement):
                pass
            elif _is_from_routine(statement):
                reading.note(_IN_ROUTINES)
            else:
                yield Entry(connection.number or connections.number(connection), connection.database, statement, began)
            connection.last = statement[: records.KEPT_OF_LAST]
    for thread, execute in waiting.items():
        yield from _waited(thread, execute, reading)
    reading.note(_NO_TIMES)


def _waited(thread: bytes, execute: Entry, reading: Reading) -> Iterator[Entry]:
    if reading.admits(connection := reading.connections.get(thread), execute.text):
        yield execute._replace(connection=reading.connections.number(connection))


def _follow(connections: records.LoggedConnections, thread: bytes, command: bytes, text: bytes) -> None:
    if command == b"Init DB":
        if not text.startswith(b"Access denied for user"):
            connections.get(thread).database = text.decode(errors="replace")
    elif command.lower() == b"reset connection":
        connections.get(thread).number, connections.get(thread).prepared = None, frozenset()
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
