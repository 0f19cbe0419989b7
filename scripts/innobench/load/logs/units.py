"""A log's statements, grouped into what must run in one piece: a transaction, or a statement by itself."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from innobench.load.logs.log import entries
from innobench.load.logs.model import Entry, LogSummary, QueryClass
from innobench.load.logs.summary import summarise
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.schemas import is_system
from innobench.sqltext.tables import objects
from innobench.sqltext.tokens import unquoted, words
from innobench.util.text import count
from innobench.util.units import switch

ELSEWHERE = "it runs in a database that the dump does not have"
# A transaction whose end the log lacks must not fill the memory.
_MOST_STATEMENTS = 50_000
_TEMPORARY = re.compile(r"^(?:create|drop) (?:or replace )?temporary ")
_TAKES_LOCK = re.compile(r"^lock tables? |\bget_lock ?\(")
_FREES_LOCK = re.compile(r"^unlock tables?|\brelease_(?:all_)?locks? ?\(")


class Logged(NamedTuple):
    """`number` is its place in the log, and `database` the one of the dataset in which it runs.

    `skipped` says why it must not run, if it must not.
    """

    number: int
    entry: Entry
    of: QueryClass
    database: str
    skipped: str = ""

    @property
    def is_temporary(self) -> bool:
        return self.of.kind == "definition" and bool(_TEMPORARY.match(self.of.query.literal))

    @property
    def changes_schema(self) -> bool:
        return self.of.kind == "definition" and not self.is_temporary

    @property
    def autocommit(self) -> bool | None:
        """What it sets that to."""
        sets = self.of.kind == "session" and "autocommit" in self.of.query.literal
        return _autocommit(self.entry.text) if sets else None


@lru_cache(maxsize=64)
def _autocommit(text: bytes) -> bool | None:
    found = [word for word in words(text) if word.text != ":"]
    for name, sign, value in zip(found, found[1:], found[2:], strict=False):
        if (name.text, sign.text) == ("autocommit", "=") and not value.text.startswith(("@", "(")):
            return switch(unquoted(value.written)) is not False
    return None


@dataclass
class Unit:
    """`after` counts the units that had ended when it began. An `unfinished` one leaves a transaction or a lock open.

    A unit that `locks` holds table locks or named locks, which a rollback does not free.
    """

    after: int
    statements: list[Logged] = field(default_factory=list)
    locks: bool = False
    in_transaction: bool = False
    holds_lock: bool = False

    @property
    def unfinished(self) -> bool:
        return self.in_transaction or self.holds_lock

    @property
    def connection(self) -> int:
        return self.statements[0].entry.connection

    def add(self, statement: Logged, *, autocommit: bool) -> None:
        kind, query = statement.of.kind, statement.of.query.literal
        self.statements.append(statement)
        if statement.skipped:
            return
        if kind in ("commit", "rollback"):
            self.in_transaction = " and chain" in query
        elif statement.autocommit or statement.changes_schema:
            self.in_transaction = False
        elif kind == "begin" or (not autocommit and kind != "session"):
            self.in_transaction = True
        if "lock" in query:
            self.holds_lock = not _FREES_LOCK.search(query) and (self.holds_lock or bool(_TAKES_LOCK.search(query)))
            self.locks |= self.holds_lock


@dataclass(frozen=True)
class QueryLog:
    """Any number of logs, and the databases that they run on. Statements that have no database go to the first."""

    paths: tuple[Path, ...]
    databases: tuple[str, ...]

    @property
    def summary(self) -> LogSummary:
        return summarise(*self.paths)

    @property
    def renamed(self) -> str | None:
        """The log's main database, if the dataset has none of the log's. It is then taken for the dataset's first."""
        return None if self.summary.databases.keys() & self.databases else main_database(self.summary)

    def notes(self, threads: int) -> list[str]:
        """What a user should know before it is replayed."""
        notes, connections = list(self.summary.notes), self.summary.connections
        if self.renamed:
            notes.append(f"The dataset has no database {self.renamed}, so its statements run in {self.databases[0]}.")
        if threads > connections > 0:
            notes.append(f"The log has only {count(connections, 'connection')}, so further threads have no work.")
        return notes

    def statements(self) -> Iterator[Logged]:
        """Those that are replayed."""
        return (logged for logged in self.every_statement() if not (logged.skipped or logged.entry.is_sample))

    def every_statement(self) -> Iterator[Logged]:
        classes, first = self.summary.classes, self.databases[0]
        places = {"": first, self.renamed or "": first} | {name: name for name in self.databases}
        lowered = {name.lower() for name in self.databases}
        for number, entry in enumerate(entries(*self.paths)):
            known = classes.get(fingerprint(entry.text))
            if known:
                needs_none = known.kind not in ("read", "write", "definition")
                is_here = entry.database in places or needs_none or lowered & dict(objects(known.query.literal)).keys()
                skipped = known.skipped or ("" if is_here else ELSEWHERE)
                yield Logged(number, entry, known, places.get(entry.database, first), skipped)


def main_database(summary: LogSummary) -> str | None:
    used = {name: statements for name, statements in summary.databases.items() if name and not is_system(name)}
    return max(used, key=lambda name: used[name], default=None)


def units(statements: Iterable[Logged], without: Collection[str] = ()) -> Iterator[Unit]:
    """In the order in which they ended, which keeps that of each connection. `without` has ids of classes."""
    unfinished: dict[int, Unit] = {}
    manual: set[int] = set()
    ends = array("d")
    for statement in statements:
        entry = statement.entry
        if statement.of.id in without:
            continue
        if not (current := unfinished.get(entry.connection)):
            timed = entry.began is not None and entry.seconds is not None
            current = Unit(bisect_right(ends, entry.began or 0) if timed else len(ends))
        if (autocommit := statement.autocommit) is not None:
            (manual.discard if autocommit else manual.add)(entry.connection)
        # BEGIN commits what came before it, so a log that lacks a COMMIT still falls into its transactions.
        elif statement.of.kind == "begin" and current.in_transaction and not current.holds_lock:
            yield current
            ends.append(ends[-1] if ends else 0)
            current = Unit(len(ends))
        current.add(statement, autocommit=entry.connection not in manual)
        if current.unfinished and len(current.statements) < _MOST_STATEMENTS:
            unfinished[entry.connection] = current
        else:
            unfinished.pop(entry.connection, None)
            yield current
            ends.append(max((entry.began or 0) + (entry.seconds or 0), ends[-1] if ends else 0))
    yield from unfinished.values()
