"""What a statement of a dump is about, as far as its first words and its qualified names show."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from innobench.sqltext.splitter import Statement

PROGRAMS = ("procedure", "function", "trigger", "event", "package")

_HEAD_BYTES = 1000
_FLAGS = re.IGNORECASE | re.DOTALL
_NAME = rb'(?:`(?:[^`]|``)+`|"[^"]+"|[\w$\x80-\xff]+)'
_TARGET = rb"\s*(?:(?P<database>%b)\s*\.\s*)?(?P<name>%b)" % (_NAME, _NAME)
_STRING = rb"'[^'\\]*+(?:\\.[^'\\]*+)*+'"
_ACCOUNT = rb"""(?:`[^`]*`|'[^']*'|"[^"]*"|[\w.%$-]+)"""
_DEFINER = re.compile(rb"\bDEFINER\s*=\s*%b(?:\s*@\s*%b|\(\))?" % (_ACCOUNT, _ACCOUNT), _FLAGS)
_NO_COLUMN = rb"KEY|INDEX|PRIMARY|UNIQUE|SPATIAL|FULLTEXT|VECTOR|CONSTRAINT|FOREIGN|CHECK|PERIOD"
_VERSION_MARKS = re.compile(rb"/\*M?!\d*|\*/")

_OBJECT = re.compile(
    rb"(?P<verb>CREATE|ALTER|DROP)\s+(?:(?:OR\s+REPLACE|ALGORITHM\s*=\s*\w+|SQL\s+SECURITY\s+\w+|TEMPORARY|AGGREGATE"
    rb"|ONLINE|IGNORE|%b)\s*)*(?P<kind>TABLE|VIEW|SEQUENCE|PROCEDURE|FUNCTION|TRIGGER|EVENT|PACKAGE|DATABASE|SCHEMA)\b"
    rb"(?:\s+BODY\b)?(?:\s*IF\s+(?:NOT\s+)?EXISTS\b)?%b" % (_DEFINER.pattern, _TARGET),
    _FLAGS,
)
_INDEX = re.compile(rb"(?:CREATE|DROP)\s+(?:\w+\s+){0,3}?INDEX\b.*?\bON\b" + _TARGET, _FLAGS)
_ROWS = re.compile(
    rb"(?:(?:INSERT|REPLACE|UPDATE|DELETE|TRUNCATE|LOCK)\b"
    rb"(?:\s+(?:LOW_PRIORITY|HIGH_PRIORITY|DELAYED|IGNORE|INTO|FROM|TABLES?)\b)*"
    rb"|LOAD\s+(?:DATA|XML)\b.*?\bINTO\s+TABLE\b|(?:SELECT|DO)\s+SETVAL\s*\()" + _TARGET,
    _FLAGS,
)
_IN_VERSION_COMMENT = re.compile(rb"[(,]\s*(?:\*/\s*)?/\*M?!\d*+\s*(?!(?:%b)\b)(%b)\s+\w" % (_NO_COLUMN, _NAME), _FLAGS)
_USE = re.compile(rb"USE\b\s*(.+)", _FLAGS)
_LOCAL_FILE = re.compile(
    rb"""LOAD\s+(?:DATA|XML)\s+(?:\w+\s+)?LOCAL\s+INFILE\s*(['"])(?P<file>.+?)\1""",
    _FLAGS,
)
_VALUES = re.compile(rb"(?:INSERT|REPLACE)\b[^']{0,20000}?\bVALUES?\s*\(", _FLAGS)
# These describe the server that the dump came from, and not its data.
_OTHERS = {
    "replication": rb"CHANGE\s+(?:MASTER|REPLICATION)|(?:START|STOP)\s+(?:ALL\s+)?(?:SLAVE|REPLICA)S?|RESET|PURGE|FLUSH"
    rb"|SET\s+(?:@@)?(?:GLOBAL|SESSION)[.\s]\s*GTID_\w+",
    "accounts": rb"(?:CREATE(?:\s+OR\s+REPLACE)?|ALTER|DROP|RENAME)\s+(?:USER|ROLE)|GRANT|REVOKE"
    rb"|SET\s+(?:PASSWORD|ROLE|DEFAULT\s+ROLE)",
    "server": rb"SET\s+(?:@@)?(?:GLOBAL|PERSIST|PERSIST_ONLY)|(?:UN)?INSTALL|SHUTDOWN|RESTART|KILL|CLONE"
    rb"|ALTER\s+INSTANCE|(?:CREATE(?:\s+OR\s+REPLACE)?|ALTER|DROP)\s+SERVER|CREATE\s[^(]*\sRETURNS\s+\w+\s+SONAME",
    "session": rb"SET|UNLOCK|COMMIT",
}
_OTHER = re.compile(
    b"(?:%b)\\b" % b"|".join(b"(?P<%b>%b)" % (kind.encode(), words) for kind, words in _OTHERS.items()), _FLAGS
)
_QUALIFIED = re.compile(
    rb"%b|(?P<before>\b(?:FROM|JOIN|INTO|UPDATE|TABLES?|EXISTS|REFERENCES|CALL|LIKE|FOR|(?:NEXT|LAST|SET)VAL)\b[\s(]*)?"
    rb"(?<![\w$.@])(?P<database>%b)\.(?P<name>%b)(?P<after>\.|\()?|%b" % (_STRING, _NAME, _NAME, _NAME),
    _FLAGS,
)


class Subject(NamedTuple):
    """`kind` is a kind of object, `rows`, `use`, a key of `_OTHERS`, a command of the client, or nothing."""

    kind: str = ""
    verb: str = ""
    database: str = ""
    name: str = ""


class Reference(NamedTuple):
    """Two names with a dot between them. They may also be a table and its column, unless the place is `certain`."""

    database: str
    name: str
    certain: bool


def _unquoted(name: bytes | None) -> str:
    text = (name or b"").decode(errors="replace")
    return text[1:-1].replace(text[0] * 2, text[0]) if text[1:] and text[0] == text[-1] and text[0] in "`'\"" else text


def head(text: bytes) -> bytes:
    return _VERSION_MARKS.sub(b" ", text[:_HEAD_BYTES]).strip()


def subject_of(statement: Statement) -> Subject:
    if statement.command not in ("", "use"):
        return Subject(statement.command, name=_unquoted(statement.text))
    words = b"USE " + statement.text if statement.command else head(statement.text)
    if found := _ROWS.match(words):
        return Subject("rows", "", _unquoted(found["database"]), _unquoted(found["name"]))
    if found := _USE.match(words):
        word = re.match(rb"`(?:[^`]|``)+`|'[^']+'|\"[^\"]+\"|[^\s#]*", found[1])
        return Subject("use", database=_unquoted(word[0] if word else None))
    if found := _OTHER.match(words):
        return Subject(found.lastgroup or "")
    if found := _OBJECT.match(words):
        kind, verb, name = found["kind"].decode().lower(), found["verb"].decode().lower(), _unquoted(found["name"])
        if kind in ("database", "schema"):
            return Subject("database", verb, name)
        return Subject(kind, verb, _unquoted(found["database"]), name)
    if found := _INDEX.match(words):
        return Subject("table", "alter", _unquoted(found["database"]), _unquoted(found["name"]))
    return Subject()


def file_of(statement: Statement) -> str | None:
    """The name of the file that it reads, by `source` or LOAD DATA LOCAL."""
    if statement.command == "source":
        return _unquoted(statement.text)
    found = _LOCAL_FILE.match(statement.text)
    return found["file"].decode(errors="replace") if found else None


def versioned_columns(subject: Subject, text: bytes) -> frozenset[str]:
    """Those that a table gets only on servers which run the comment around them."""
    return frozenset(map(_unquoted, _IN_VERSION_COMMENT.findall(text) if subject[:2] == ("table", "create") else ()))


def without_definer(text: bytes) -> bytes:
    """The account does not exist here, so the object belongs to the one that loads it."""
    start, name = _OBJECT.match(head(text)), _DEFINER.search(text, 0, _HEAD_BYTES)
    return text[: name.start()] + text[name.end() :] if start and name and _DEFINER.search(start[0]) else text


def _reference(found: re.Match[bytes]) -> Reference:
    return Reference(_unquoted(found["database"]), _unquoted(found["name"]), bool(found["before"] or found["after"]))


def references(text: bytes) -> Iterator[Reference]:
    if not _VALUES.match(text):
        pairs = (_reference(found) for found in _QUALIFIED.finditer(text) if found["name"])
        yield from (pair for pair in pairs if not pair.database.isdecimal())


def requalified(text: bytes, moves: Callable[[Reference], bool], database: bytes) -> bytes:
    def moved(found: re.Match[bytes]) -> bytes:
        if not found["name"] or not moves(_reference(found)):
            return found[0]
        return (found["before"] or b"") + database + b"." + found["name"] + (found["after"] or b"")

    return text if _VALUES.match(text) else _QUALIFIED.sub(moved, text)
