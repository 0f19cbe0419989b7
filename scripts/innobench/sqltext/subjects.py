"""What a statement of a dump is about, as far as its first words and its qualified names show."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from innobench.sqltext.beyond import topic_of
from innobench.sqltext.kinds import spelt
from innobench.sqltext.splitter import Statement
from innobench.sqltext.statements import USE
from innobench.sqltext.tables import Name, names
from innobench.sqltext.tokens import pattern, unquoted

_HEAD_BYTES = 1000
_ACCOUNT = rb"(?:%(name)b|%(string)b|[\w.%%$-]+)"
_DEFINER = pattern(rb"\bDEFINER\s*=\s*%b(?:\s*@\s*%b|\(\))?" % (_ACCOUNT, _ACCOUNT), re.IGNORECASE)
_VERSIONED_COLUMN = pattern(
    rb"[(,]\s*(?:\*/\s*)?(?>%(opening)b)\s*(?!(?:KEY|INDEX|PRIMARY|UNIQUE|SPATIAL|FULLTEXT|VECTOR|CONSTRAINT|FOREIGN"
    rb"|CHECK|PERIOD)\b)(%(name)b|%(string)b|%(letter)b+)\s+\w",
    re.IGNORECASE,
)
_LOCAL_FILE = pattern(rb"LOAD\s+(?:DATA|XML)\s+(?:\w+\s+)?LOCAL\s+INFILE\s*(%(raw_string)b)", re.IGNORECASE)
# Nearly all of a dump is rows and columns, which would take long to read token by token.
_UP_TO_VALUES = pattern(rb"(?:INSERT|REPLACE)\b[^']{0,20000}?\bVALUES?\s*\(", re.IGNORECASE)
_UP_TO_COLUMNS = pattern(rb"CREATE TABLE (?:%(name)b|[\w. ])*+\(", re.IGNORECASE)
_WITHOUT_DOTS = pattern(rb"""(?:[^'"`.]++|%(string)b|%(name)b)*+""")
_ENGINE = pattern(rb"""(?:[^'"`)]++|%(string)b|%(name)b|\))*?(?<=\))\s*ENGINE\s*=\s*`?(\w+)""", re.IGNORECASE)
_ON_ROWS = re.compile(r"(insert|replace|update|delete|truncate|lock|load (data|xml)|(select|do) setval) ")
_ON_INDEX = re.compile(r"(create|drop) (\w+ ){0,3}?index ")


class Subject(NamedTuple):
    """`kind` is a kind of object, `rows`, `use`, `session`, a result of `topic_of`, a client's command, or nothing."""

    kind: str = ""
    verb: str = ""
    database: str = ""
    name: str = ""


class Reference(NamedTuple):
    """Two names with a dot between them. They may also be a table and its column, unless the place is `certain`."""

    database: str
    name: str
    certain: bool


def _first_object(text: bytes) -> Name | None:
    return next((name for name in names(text[:_HEAD_BYTES]) if name.kind not in ("", "call")), None)


def subject_of(text: bytes, command: str = "") -> Subject:
    """For a `command` of the client, `text` is its argument."""
    if command not in ("", "use"):
        return Subject(command, name=unquoted(text))
    start = _UP_TO_VALUES.match(text) or _UP_TO_COLUMNS.match(text)
    return _subject(b"USE " + text if command else start[0] if start else text[:_HEAD_BYTES])


@lru_cache(maxsize=256)
def _subject(head: bytes) -> Subject:
    if used := USE.match(head):
        return Subject("use", database=unquoted(used[1]))
    statement, first = "".join(spelt(head)[:1]), _first_object(head)
    verb = statement.partition(" ")[0]
    if first and _ON_ROWS.match(statement):
        return Subject("rows", "", first.database, first.name)
    if topic := topic_of(statement):
        return Subject(topic)
    if not first or verb not in ("create", "alter", "drop"):
        return Subject("session" if verb in ("set", "unlock", "commit") else "")
    if first.kind == "database":
        return Subject("database", verb, first.name)
    return Subject(first.kind, "alter" if _ON_INDEX.match(statement) else verb, first.database, first.name)


def file_of(statement: Statement) -> str | None:
    """The name of the file that it reads, by `source` or LOAD DATA LOCAL."""
    if statement.command == "source":
        return unquoted(statement.text)
    return unquoted(found[1]) if (found := _LOCAL_FILE.match(statement.text)) else None


def versioned_columns(subject: Subject, text: bytes) -> frozenset[str]:
    """Those that a table gets only on servers which run the comment around them."""
    return frozenset(map(unquoted, _VERSIONED_COLUMN.findall(text) if subject[:2] == ("table", "create") else ()))


def engine_of(text: bytes) -> str:
    """The storage engine that a CREATE TABLE names."""
    return found[1].decode() if (found := _ENGINE.match(text)) else ""


def definer_in(text: bytes) -> re.Match[bytes] | None:
    """The DEFINER clause of a view or a stored program."""
    definer = _DEFINER.search(text, 0, _HEAD_BYTES)
    return definer if definer and (first := _first_object(text)) and definer.start() < first.start else None


def without_definer(text: bytes) -> bytes:
    """The account does not exist here, so the object belongs to the one that loads it."""
    return text[: definer.start()] + text[definer.end() :] if (definer := definer_in(text)) else text


def _qualified(text: bytes) -> Iterator[tuple[Name, Reference]]:
    if not _UP_TO_VALUES.match(text) and not _WITHOUT_DOTS.fullmatch(text):
        yield from (
            (name, Reference(name.database, name.name, bool(name.kind))) for name in names(text) if name.database
        )


def references(text: bytes) -> frozenset[Reference]:
    return frozenset(reference for _, reference in _qualified(text))


def requalified(text: bytes, moves: Callable[[Reference], bool], database: bytes) -> bytes:
    for name, reference in reversed(list(_qualified(text))):
        if moves(reference):
            text = text[: name.start] + database + text[name.end :]
    return text
