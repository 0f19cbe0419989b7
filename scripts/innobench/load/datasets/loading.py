"""Running the statements of a dump on one connection."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymysql

from innobench.load.datasets import dump_files
from innobench.load.datasets.dump_files import DumpFiles
from innobench.load.datasets.equivalents import Equivalents, made_no_way
from innobench.load.datasets.layout import Layout
from innobench.load.datasets.refused import Refusals, Refused
from innobench.load.datasets.sessions import FIXED_CLOCK, FIXED_SEEDS, load_local, refusal_of, take_scripts
from innobench.load.datasets.source import Source, shown
from innobench.load.sql import Connection, query, quote_name
from innobench.privacy.messages import SIGNAL_COUNTERS, shown_fingerprint
from innobench.privacy.statements import words_of
from innobench.sqltext import subjects
from innobench.sqltext.schemas import is_system
from innobench.sqltext.subjects import Subject
from innobench.sqltext.tokens import pattern
from innobench.util.text import count

SESSION = f"SET time_zone = '+00:00', timestamp = {FIXED_CLOCK}, {FIXED_SEEDS}"

_CLIENT_ERRORS = range(2000, 3000)
_MOST_EQUIVALENTS = 200
_TEXT_OPTIONS = re.compile(rb"""\b(?:CHAR(?:ACTER)?\s*SET|COLLATE)\b[\s=]*['"`]?\w+['"`]?""", re.IGNORECASE)
_LONGEST_DEFINITION = 2**18
_BEFORE_ROWS = re.compile(
    rb"\s*(?:/\*\S*\s*)?(?:INSERT|REPLACE|UPDATE|DELETE|TRUNCATE|LOCK|LOAD|SELECT|CALL|CREATE|ALTER|DROP|RENAME|DO)\b"
    rb".*?(?:\bVALUES?\b|$)",
    re.IGNORECASE | re.DOTALL,
)
_FIRST_WORDS = pattern(rb"(?:%(space)b|%(opening)b)*+((?:[\w@.]+\s*){0,2})")
_SIGNALS = "SHOW SESSION STATUS WHERE Variable_name IN %s"
_LEFT_OUT = {
    "system schemas": "on the server's own schemas, such as mysql",
    "accounts": "on accounts",
    "server": "on the whole server, such as SET GLOBAL",
    **dict.fromkeys(("system", "connect", "tee", "pager"), "for the client's system, connect, tee or pager"),
}


class Request(NamedTuple):
    """A statement as it is sent. `subject` has its database filled in, and `file` holds the rows of a LOAD DATA."""

    place: str
    text: bytes
    subject: Subject
    file: Source | None = None


class Requests:
    """What is sent to the server. `home` stands for the layout's, which lets a caller choose that database.

    `engines` gathers the storage engine that each table is to have.
    """

    def __init__(self, files: DumpFiles, layout: Layout, home: str) -> None:
        self._files = files
        self._layout = layout
        self.home = self._current = self._last_own = home
        self._left_out: defaultdict[str, int] = defaultdict(int)
        self._first: dict[str, str] = {}
        self.engines: dict[str, str] = {}

    def notes(self) -> list[str]:
        return [
            f"Left out of the dump: {count(number, 'statement')} {what} (first at {self._first[what]})."
            for what, number in self._left_out.items()
        ]

    def __iter__(self) -> Iterator[Request]:
        for number, header in enumerate(self._layout.headers):
            if is_system(self._current):
                self._current = self._last_own
            if header:
                use = Subject("use", database=header)
                yield from (Request(shown(self._files.paths[number]), text, use) for text in self._use(header))
            for path, step in self._files.walk(number, dump_files.steps):
                statement, subject, reads, *_ = step
                place = f"{step.file or shown(path)}:{statement.line}"
                if not (self._layout.keeps_names or subject.kind == "use" or is_system(subject.database)):
                    subject = subject._replace(database="")
                subject = subject._replace(database=subject.database or self._current)
                if subject[:2] == ("table", "create") and (engine := subjects.engine_of(statement.text)):
                    self.engines[f"{subject.database}.{subject.name}".lower()] = engine
                data = Source(self._files.file(number, reads)) if reads and not statement.command else step.rows
                for text in self._translate(place, statement.text, statement.command, subject):
                    yield Request(place, text, subject, data)

    def _translate(self, place: str, text: bytes, command: str, subject: Subject) -> list[bytes]:
        kind = subject.kind
        if kind == "use":
            return self._use(subject.database)
        if kind == "charset":
            return [b"SET NAMES " + text]
        if not command and kind not in ("session", "replication", *_LEFT_OUT) and is_system(subject.database):
            kind = "system schemas"
        if what := _LEFT_OUT.get(kind):
            self._left_out[what] += 1
            self._first.setdefault(what, place)
        if what or command or kind == "replication":
            return []
        if kind == "database":
            return self._on_database(text, subject) if self._layout.keeps_names else []
        if self._layout.aliases and not self._layout.keeps_names:
            text = subjects.requalified(text, self._layout.is_alias, quote_name(self.home).encode())
        return [subjects.without_definer(text) if subject.verb else text]

    def _use(self, database: str) -> list[bytes]:
        self._current = database if self._layout.keeps_names or is_system(database) else self.home
        if is_system(database):
            return []
        self._last_own = self._current
        return [f"USE {quote_name(self._current)}".encode()]

    def _on_database(self, text: bytes, subject: Subject) -> list[bytes]:
        """Every database exists from the start and to the end, so that one refused option does not cost its tables."""
        name = quote_name(subject.database).encode()
        if subject.verb == "drop":
            again = [b"DROP DATABASE " + name, b"CREATE DATABASE " + name, *self._use(self._current)]
            return again if subject.database in self._layout.databases else []
        if subject.database not in self._layout.databases:  # ALTER DATABASE need not name one
            name = b""
        options = _TEXT_OPTIONS.findall(text)
        return [b" ".join([b"ALTER DATABASE", name, *options])] if options else []


def _send(connection: Connection, text: bytes, file: Source | None) -> tuple[int, str] | None:
    """The server's error, if it refuses."""
    try:
        if file:
            load_local(connection, text, file.blocks())
        else:
            cursor: Any = connection.cursor(pymysql.cursors.SSCursor)
            with cursor:
                cursor.execute(text)  # as bytes, since a dump may hold binary values
    except pymysql.MySQLError as error:
        if error.args[0] in _CLIENT_ERRORS:
            raise
        return refusal_of(error)
    return None


def _named(request: Request) -> str:
    kind, _, database, name = request.subject
    if kind in ("database", "use"):
        return f"database {database}"
    if name and kind != "charset":
        return f"{'rows of' if kind == 'rows' else kind} {database}.{name}"
    start = _FIRST_WORDS.match(request.text)
    return f"statement {' '.join(start[1].decode().split()) if start and kind else request.place}"


def _names(request: Request, message: str) -> list[str]:
    """In rows, and in text that is no statement, a word outside quotes may be a value whose quotes are broken."""
    text = request.text[:_LONGEST_DEFINITION]
    if request.subject.kind in ("rows", ""):
        text = found[0] if (found := _BEFORE_ROWS.match(text)) else b""
    return sorted(words_of(shown_fingerprint(text.decode(errors="replace"))) & words_of(message))


def _attempt(connection: Connection, request: Request, equivalents: Equivalents) -> list[tuple[int, str, str]]:
    """Each error with what was done about it. If nothing helps there is only the last, with nothing."""
    text, switched = request.text, list[str]()
    errors: list[tuple[int, str, str]] = []
    while error := _send(connection, text, request.file):
        near = equivalents.of(text, *error) if len(errors) < _MOST_EQUIVALENTS else None
        if near and near.switch:
            if near.switch in switched or _send(connection, f"SET {near.switch} = OFF".encode(), None):
                near = None
            else:
                switched.append(near.switch)
        if not near:
            errors = [(*(errors[-1][:2] if errors and made_no_way(errors[-1][1], error[1]) else error), "")]
            break
        errors.append((*error, near.said))
        text = near.text
    for switch in switched:
        query(connection, f"SET {switch} = ON")
    return list({instead: (code, message, instead) for code, message, instead in reversed(errors)}.values())[::-1]


def run(requests: Requests, connection: Connection) -> list[Refused]:
    """Go on after a refusal, with the nearest equivalent if there is one, so that all problems show at once."""
    query(connection, SESSION)
    equivalents = Equivalents(connection)
    take_scripts(connection)
    refusals, signals = Refusals(), 0
    for request in requests:
        target, creates = f"{request.subject.database}.{request.subject.name}", request.subject.verb == "create"
        errors = _attempt(connection, request, equivalents)
        if creates and all(instead for *_, instead in errors):
            refusals.made(target)
        if errors:
            earlier, signals = signals, sum(int(value) for _, value in query(connection, _SIGNALS, SIGNAL_COUNTERS))
            signalled = signals > earlier
        for code, message, instead in errors:
            about = {"place": request.place, "subject": _named(request), "instead": instead}
            error_facts = {"code": code, "error": message, "names": _names(request, message), "signalled": signalled}
            if request.subject.verb and not instead:
                about["definition"] = shown_fingerprint(request.text[:_LONGEST_DEFINITION].decode(errors="replace"))
            refused = Refused.model_validate(about | error_facts)
            refusals.add(refused, target, creates=creates)
    connection.commit()
    return refusals.all()
