"""A user's schema and data, from a SQL dump."""

import bz2
import gzip
import hashlib
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pymysql
from pydantic import JsonValue

from innobench.errors import InputError
from innobench.families import dialect_of
from innobench.sql import Connection, Endpoint, query, quote_name
from innobench.units import GIB, MIB
from innobench.workloads.datasets.base import Dataset
from innobench.workloads.datasets.fingerprint import digest, or_null, tally
from innobench.workloads.datasets.sessions import describe, in_parallel
from innobench.workloads.datasets.statements import Statement, Unfinished, split

_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}

# A fixed clock and seed, so that NOW() and RAND() in a dump give the same rows at each load.
_SESSION = "SET time_zone = '+00:00', timestamp = 1767225600, rand_seed1 = 271828182, rand_seed2 = 314159265"

_VERSIONED = rb"(?:/\*M?!\d*\s*)?"
_CREATE_TABLE = re.compile(rb"\bCREATE\s+(?:OR\s+REPLACE\s+)?TABLE\b", re.IGNORECASE)
_USE = re.compile(rb"USE(?:\s+|(?=`))`?(.+?)`?$", re.IGNORECASE)
# What describes the server that the dump came from, and not its data.
_SKIPPED = re.compile(
    _VERSIONED
    + rb"(?:(?:CREATE|DROP|ALTER)\s+(?:DATABASE|SCHEMA)\b|CHANGE\s+(?:MASTER|REPLICATION)\b"
    + rb"|SET\s+(?:@@)?GLOBAL[.\s]\s*GTID_)",
    re.IGNORECASE,
)
_SERVER_SETTING = re.compile(_VERSIONED + rb"SET\s+(?:@@)?(?:GLOBAL|PERSIST|PERSIST_ONLY)\b", re.IGNORECASE)
_DEFINER = re.compile(rb"\bDEFINER\s*=\s*(?:`[^`]*`|'[^']*'|\w+)@(?:`[^`]*`|'[^']*'|[\w.%]+)", re.IGNORECASE)
_DEFINES = re.compile(_VERSIONED + rb"(?:CREATE|ALTER)\b", re.IGNORECASE)

_COLUMNS = """
SELECT table_name, column_name, data_type, character_set_name FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name IN (
    SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type <> 'VIEW')
ORDER BY table_name, ordinal_position
"""
_JSON_CHECKS = """
SELECT table_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema = DATABASE()
"""
_CLIENT_ERRORS = range(2000, 3000)


@dataclass(frozen=True)
class Dump(Dataset):
    path: Path
    stated_bytes: int | None = None

    @cached_property
    def key(self) -> dict[str, JsonValue]:
        try:
            with self.path.open("rb") as file:
                return {"schema": "dump", "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
        except OSError as error:
            raise InputError(
                f"cannot read {self.path}: {error.strerror}", "Paths in a suite are relative to the suite file."
            ) from None

    @cached_property
    def _survey(self) -> tuple[int, int]:
        """Bytes of text and number of tables."""
        size = tables = 0
        for line in self._lines():
            if not size and (b"\0" in line[:8] or line.startswith((b"PK\3\4", b"\x28\xb5\x2f\xfd"))):
                raise InputError(
                    f"{self.path.name} is not SQL text", "Give it as UTF-8, plain or in gzip, xz or bzip2."
                )
            size += len(line)
            tables += len(_CREATE_TABLE.findall(line, 0, 4096))
        if not tables:
            raise InputError(f"{self.path.name} creates no table", "A dump must hold the schema as well as the rows.")
        return size, tables

    @property
    def estimated_bytes(self) -> int:
        return self.stated_bytes or max(MIB, self._survey[0] * 3 // 2)

    @property
    def table_count(self) -> int:
        return self._survey[1]

    @property
    def load_seconds(self) -> float:
        return 0.05 * self.table_count + self._survey[0] / (8 * MIB)

    def load(self, endpoint: Endpoint, threads: int) -> str:
        in_parallel(endpoint, 1, f"loading {self.path.name}", [_allow_long_statements, self._replay])
        if not in_parallel(endpoint, 1, f"analysing the tables of {self.path.name}", [_analyse])[0]:
            raise InputError(
                f"{self.path.name} left no table in the workload's database",
                "Name its tables without a database, and end its lines with LF or CR LF.",
            )
        return self.fingerprint(endpoint)

    def fingerprint(self, endpoint: Endpoint) -> str:
        return in_parallel(endpoint, 1, "reading the dataset", [_fingerprint])[0]

    def statements(self) -> Iterator[Statement]:
        """What is sent to the server. Whichever database the dump names, it goes into the workload's own."""
        database = None
        try:
            for line, text in split(self._lines()):
                if use := _USE.match(text):
                    if database not in (None, use[1]):
                        raise InputError(f"{self.path.name}:{line}: it holds a second database", "Dump only one.")
                    database = use[1]
                elif _SKIPPED.match(text):
                    continue
                elif _SERVER_SETTING.match(text):
                    raise InputError(f"{self.path.name}:{line}: it changes a server setting", "Move that to [my_cnf].")
                else:
                    yield Statement(line, _DEFINER.sub(b"", text, 1) if _DEFINES.match(text) else text)
        except Unfinished as error:
            raise InputError(f"{self.path.name}: {error}", "The file may have been cut short.") from None

    def _lines(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as raw:
                unpack = next((way for magic, way in _UNPACKERS.items() if raw.peek().startswith(magic)), None)
                yield from unpack(raw) if unpack else raw
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(
                f"cannot read {self.path}: {error}", "Check that the dump is whole, or make it again."
            ) from None

    def _replay(self, connection: Connection) -> None:
        query(connection, _SESSION)
        for line, text in self.statements():
            try:
                with connection.cursor() as cursor:
                    cursor.execute(text)  # type: ignore[arg-type]  # bytes, since a dump may hold binary values
            except pymysql.MySQLError as error:
                if error.args[0] in _CLIENT_ERRORS:
                    raise
                raise InputError(
                    f"{self.path.name}:{line}: the server refused a statement",
                    describe(error),
                    " ".join(text[:160].decode(errors="replace").split()),
                    "Every contender must accept the dump. Remove what only one family has, such as its collations.",
                ) from None
        connection.commit()


def _allow_long_statements(connection: Connection) -> None:
    """Until the server stops, which it does before anything is measured."""
    query(connection, "SET GLOBAL max_allowed_packet = %s", GIB)


def _values(connection: Connection) -> dict[str, list[str]]:
    """For each table, its columns as expressions that every engine prints alike."""
    dialect = dialect_of(query(connection, "SELECT VERSION()")[0][0])
    checks = set(query(connection, _JSON_CHECKS)) if dialect.json_is_text else set()
    tables: dict[str, list[str]] = {}
    for table, column, kind, character_set in query(connection, _COLUMNS):
        value = quote_name(column)
        if kind in ("json", b"json") or (table, f"json_valid({value})") in checks:
            value = f"JSON_LENGTH({value})"  # MySQL rewrites a document, and MariaDB keeps its text
        elif kind in ("float", "double", b"float", b"double"):
            value = f"{value} + 0e0"
        elif character_set:
            value = f"CONVERT({value} USING utf8mb4)"
        tables.setdefault(table, []).append(or_null(f"CAST({value} AS BINARY)"))
    return tables


def _analyse(connection: Connection) -> list[str]:
    tables = list(_values(connection))
    for table in tables:
        query(connection, f"ANALYZE TABLE {quote_name(table)}")
    return tables


def _fingerprint(connection: Connection) -> str:
    query(connection, _SESSION)
    return digest({table: tally(connection, table, values) for table, values in _values(connection).items()})
