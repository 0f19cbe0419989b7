"""Running one example of a query log, and noting all that may differ between engines. Its changes are rolled back."""

import hashlib
import json
import re
import time
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from decimal import Context, Decimal
from typing import Any, NamedTuple

import pymysql
from pymysql.constants import FIELD_TYPE
from pymysql.cursors import SSCursor

from innobench.jobs.upgrade.check.examples import Example
from innobench.jobs.upgrade.check.query_check import TOO_SLOW, Answer, PlanStep
from innobench.load import sql
from innobench.load.datasets.sessions import FIXED_CLOCK, FIXED_SEEDS, refusal_of
from innobench.load.sql import as_text
from innobench.privacy.messages import SIGNAL_COUNTERS
from innobench.sqltext.comparable import ordering, unordered_objects, uses_any, with_ties_broken
from innobench.sqltext.schemas import SYSTEM_SCHEMAS
from innobench.util.units import format_duration

LONGEST_TEXT = 4000
_LEAST_PATIENCE, _PATIENCE_FACTOR = 60, 20
_QUICK_SECONDS = 1
_FIRST_ROWS = 5
_NOT_UNDONE = 1196
_NEEDS_OTHER_ROWS = (1451, 1452)
# Significant digits that count. Sums of floating-point numbers depend on the order in which rows are read.
_DIGITS = {FIELD_TYPE.FLOAT: 5, FIELD_TYPE.DOUBLE: 11, FIELD_TYPE.DECIMAL: 99, FIELD_TYPE.NEWDECIMAL: 99}
_NUMBERS = {*_DIGITS, FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG, FIELD_TYPE.INT24}
_HAS_PLAN = re.compile(r"(?:select|with|update|delete|\(|(?:insert|replace)\b.*\bselect)\b")
_TABLES = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema NOT IN %s"
_DEFINITIONS = """
SELECT table_name, COALESCE(view_definition, '') FROM information_schema.views WHERE table_schema NOT IN %s UNION ALL
SELECT routine_name, COALESCE(routine_definition, '') FROM information_schema.routines WHERE routine_schema NOT IN %s
"""
_READ_COUNTERS = tuple(f"Handler_read_{way}" for way in ("first", "key", "last", "next", "prev", "rnd", "rnd_next"))
_COUNTERS = f"SHOW SESSION STATUS WHERE Variable_name IN {('Com_commit', *SIGNAL_COUNTERS, *_READ_COUNTERS)}"


@dataclass
class _Result:
    rows: int = 0
    insert_id: int | None = None
    ordered: str = ""
    unordered: str = ""
    types: list[int] = field(default_factory=list)
    first_rows: list[str] = field(default_factory=list)


def _plain(value: bytes | None, kind: int) -> bytes | None:
    """One spelling for a number, and for a JSON document, which MySQL rewrites and MariaDB keeps as it came."""
    if value and kind in _DIGITS:
        return format(Decimal(value.decode()).normalize(Context(prec=_DIGITS[kind])), "f").encode()
    if value and value[0] in b"[{":
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(value), sort_keys=True).encode()
    return value


def _execute(connection: sql.Connection, text: bytes) -> _Result:
    result, in_order, in_any_order = _Result(), hashlib.sha256(), 0
    with connection.cursor(SSCursor) as cursor:
        cursor.execute(text)  # type: ignore[arg-type]  # bytes, since a log may hold binary values
        result.rows, result.insert_id = 0 if cursor.description else cursor.rowcount, cursor.lastrowid
        while cursor.description:
            result.types = [int(column[1]) for column in cursor.description]
            for row in cursor:
                line = repr(list(map(_plain, row, result.types))).encode()
                in_order.update(line)
                in_any_order += int.from_bytes(hashlib.blake2b(line, digest_size=8).digest())
                result.rows += 1
                if result.rows <= _FIRST_ROWS:
                    result.first_rows.append(
                        " | ".join("NULL" if value is None else as_text(value[:60]) for value in row)
                    )
            if not cursor.nextset():
                break
    result.ordered, result.unordered = in_order.hexdigest()[:16], f"{in_any_order % 2**64:016x}"
    return result


def _attempt(connection: sql.Connection, text: bytes) -> _Result | None:
    try:
        return _execute(connection, text)
    except pymysql.MySQLError as error:
        refusal_of(error)
        return None


class _Counters(NamedTuple):
    rows_read: int
    commits: int
    signals: int


def _counters(connection: sql.Connection) -> _Counters:
    values = {as_text(name): int(value) for name, value in sql.query(connection, _COUNTERS)}
    reads, signals = (sum(values.get(name, 0) for name in names) for names in (_READ_COUNTERS, SIGNAL_COUNTERS))
    return _Counters(reads, values.get("Com_commit", 0), signals)


def _warnings(connection: sql.Connection) -> dict[int, str]:
    found = sql.query(connection, "SHOW WARNINGS")
    return {int(code): as_text(message) for level, code, message in reversed(found) if level == b"Warning"}


def _plan(connection: sql.Connection, text: bytes) -> list[PlanStep] | None:
    with connection.cursor() as cursor:
        try:
            cursor.execute(b"EXPLAIN FORMAT=TRADITIONAL " + text)  # type: ignore[arg-type]
        except pymysql.MySQLError as error:
            refusal_of(error)
            return None
        names = [{"type": "access"}.get(column[0], column[0].lower()) for column in cursor.description or ()]
        return [PlanStep.model_validate(dict(zip(names, map(as_text, row), strict=True))) for row in cursor]


def _run_earlier_statements(connection: sql.Connection, example: Example, *, foreign_keys: bool) -> str:
    """Returns a digest of how they ended. The clock is the log's."""
    clock = int(example.statement.entry.began or FIXED_CLOCK)
    settings = f"autocommit = 0, timestamp = {clock}, {FIXED_SEEDS}, foreign_key_checks = {int(foreign_keys)}"
    sql.query(connection, f"SET {settings}")
    endings: list[object] = []
    for statement in example.before:
        connection.select_db(statement.database.encode(errors="surrogateescape"))
        result = _attempt(connection, statement.entry.text)
        endings.append(result and (result.rows, result.insert_id))
    connection.select_db(example.statement.database.encode(errors="surrogateescape"))
    return hashlib.sha256(repr(endings).encode()).hexdigest()[:16]


def _probes(connection: sql.Connection, text: bytes, result: _Result, seconds: float) -> dict[str, object]:
    """More runs of a read, which tell a real difference from one that SQL allows."""
    found: dict[str, object] = {}
    if seconds < _QUICK_SECONDS and (again := _attempt(connection, text)):
        found["repeatable"] = again.unordered == result.unordered
    if (end := ordering(text).end) is not None:
        # Numbers first, since each engine may sort text in its own way.
        columns = sorted(range(1, len(result.types) + 1), key=lambda place: result.types[place - 1] not in _NUMBERS)
        runs = [_attempt(connection, with_ties_broken(text, end, columns, way)) for way in ("ASC", "DESC")]
        found["tie_broken"] = [run.ordered for run in runs if run]
    return found


def _observe(connection: sql.Connection, example: Example, *, foreign_keys: bool) -> dict[str, Any]:
    kind, text = example.statement.of.kind, example.statement.entry.text
    found: dict[str, Any] = {"before": _run_earlier_statements(connection, example, foreign_keys=foreign_keys)}
    if kind in ("read", "write") and _HAS_PLAN.match(example.statement.of.query.literal):
        found["plan"] = _plan(connection, text)
    # Asking for the counters reads rows too.
    first, second = _counters(connection), _counters(connection)
    began = time.monotonic()
    try:
        result = _execute(connection, text)
    except pymysql.MySQLError as error:
        found["code"], found["error"] = refusal_of(error)
        return found | {"signalled": _counters(connection).signals > second.signals}
    seconds, found["warnings"] = time.monotonic() - began, _warnings(connection)
    # It tells of the earlier statements, whose temporary tables were made in this transaction.
    found["warnings"].pop(_NOT_UNDONE, None)
    third = _counters(connection)
    found["signalled"] = third.signals > second.signals
    if kind in ("read", "write"):
        found |= {name: getattr(result, name) for name in ("rows", "ordered", "unordered", "first_rows")}
        found["rows_examined"] = max(third.rows_read - 2 * second.rows_read + first.rows_read, 0)
    if kind == "read":
        found |= _probes(connection, text, result, seconds)
    sql.query(connection, "ROLLBACK")
    found["lasting"] = kind == "write" and (third.commits > second.commits or _NOT_UNDONE in _warnings(connection))
    return found


def _observe_in_time(endpoint: sql.Endpoint, example: Example, *, foreign_keys: bool) -> dict[str, Any]:
    patience = max(_LEAST_PATIENCE, _PATIENCE_FACTOR * (example.statement.entry.seconds or 0))
    connection: Any = endpoint.connect(timeout=patience)
    # Values and names as the server sends them, in whichever character set the log has asked for.
    connection.decoders, connection.use_unicode, connection.encoding = {}, False, "latin1"
    began = time.monotonic()
    try:
        with closing(connection):
            return _observe(connection, example, foreign_keys=foreign_keys)
    except pymysql.MySQLError as error:
        if not sql.is_lost(error):
            return {"code": error.args[0], "error": str(error.args[-1])}
        if time.monotonic() - began < patience:
            raise
    with endpoint.connect() as other, suppress(pymysql.OperationalError):
        sql.query(other, f"KILL {connection.thread_id()}")
    return {"code": TOO_SLOW, "error": f"it gave no answer in {format_duration(patience)}"}


def look_around(endpoint: sql.Endpoint) -> set[str]:
    """Returns the views and routines whose answers depend on the order in which rows are read.

    It also opens each table. MySQL reads its dictionary the first time, and those rows would count as examined.
    """
    with endpoint.connect(timeout=None) as connection:
        for names in sql.query(connection, _TABLES, SYSTEM_SCHEMAS):
            _attempt(connection, f"SELECT 1 FROM {'.'.join(map(sql.quote_name, names))} LIMIT 0".encode())
        return unordered_objects(sql.query(connection, _DEFINITIONS, SYSTEM_SCHEMAS, SYSTEM_SCHEMAS))


def recorded(example: Example, found: Mapping[str, object]) -> Answer:
    statement, text = example.statement, example.statement.entry.text
    about = {"number": statement.number, "query": str(statement.of.query), "text": as_text(text[:LONGEST_TEXT])}
    return Answer.model_validate({**about, "guarantee": ordering(text).guarantee, **found})


def answer(endpoint: sql.Endpoint, example: Example, unordered: Collection[str]) -> Answer:
    """Raises pymysql's error if the connection is lost. A row that an earlier transaction made is not demanded."""
    found = _observe_in_time(endpoint, example, foreign_keys=True)
    if found.get("code") in _NEEDS_OTHER_ROWS:
        found = _observe_in_time(endpoint, example, foreign_keys=False)
    if uses_any(example.statement.of.query.literal, unordered):
        found["guarantee"] = "nothing"
    return recorded(example, found)
