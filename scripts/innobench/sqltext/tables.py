"""The tables and other objects that a statement names, found by their place in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from innobench.sqltext.tokens import Word, pattern, unquoted, words

PROGRAMS = ("procedure", "function", "trigger", "event", "package")

# Double quotes hold a name under ANSI_QUOTES.
_NAME = pattern(rb"""["`].+|(?!\d+\Z)%(letter)b+""").fullmatch
# These may stand between a keyword and the name that it announces.
_MODIFIERS = {
    "low_priority",
    "high_priority",
    "delayed",
    "ignore",
    "into",
    "if",
    "not",
    "exists",
    "to",
    "as",
    "lateral",
}
_MODIFIERS |= {"{", "oj"}
# Where a name was announced, these show that none comes.
_NO_NAMES = {"select", "insert", "replace", "update", "delete", "with", "values", "table", "from", "on", "for", "set"}
_NO_NAMES |= {"dual", "json_table", "partition", "column", "index", "key", "constraint", "analyze"}
_AFTER_TABLES = {"select", "where", "group", "having", "window", "order", "limit", "into", "set", "returning", "update"}
_AFTER_TABLES |= {"values", "union", "except", "intersect"}
_BEFORE_STATEMENT = {";", "begin", "then", "else", "do", "loop"}
_BEFORE_TABLES = {"lock", "drop", "rename", "flush", "analyze", "check", "optimize", "repair"}


class Name(NamedTuple):
    """`start` and `end` are where its database is written, which is empty if the statement gives none.

    `kind` is `table` (or a view that is used as one), `call` (of any function), or the word that defines it, such as
    `view` or `procedure`. It is empty for two names with a dot between them that may be a table and its column.
    """

    database: str
    name: str
    kind: str
    start: int
    end: int


@dataclass
class _Level:
    """What is known inside one pair of parentheses, or outside all of them."""

    common_tables: tuple[str, ...] = ()  # named by WITH
    expected: str = ""  # the kind of the name that comes next
    listed: str = ""  # the kind of the name that comes after a comma
    awaited: str = ""  # FROM or ON, while a table would follow that word
    verb: str = ""  # CREATE, ALTER or DROP, until its object is named
    clause: str = ""  # WITH, RECURSIVE or ALTER TABLE

    def read(self, previous: str, word: str, following: str) -> None:
        """Take in a keyword or a sign. After the name of a table, `previous` is `a table`."""
        self.expected = ""
        if word in _AFTER_TABLES and (previous != "for" or word == "update"):
            self.listed = ""
            self.clause = self.clause if self.clause == "alter table" else ""
        if word == ",":
            self.expected = self.listed
        elif word == "with" or (previous, word) == ("with", "recursive"):
            self.clause = self.clause if self.clause == "alter table" else word
        elif word in ("select", "delete") or (previous in ("show", "full") and word not in ("tables", "table")):
            self.awaited = "from"
        if word in ("create", "alter", "drop") and self.clause != "alter table":
            self.verb = word
        elif self.verb and word in ("table", "view", "sequence", "database", "schema", *PROGRAMS):
            self.expected = "database" if word == "schema" else word
            self.listed = self.expected if self.verb == "drop" else ""
            self.awaited = "on" if word == "trigger" else ""
            self.clause = "alter table" if (self.verb, word) == ("alter", "table") else ""
        elif self.verb and word == "index":
            self.verb, self.awaited = "", "on"
        elif word == "call":
            self.expected = "procedure"
        elif self._begins_tables(previous, word, following):
            self.expected = self.listed = "table"
            self.awaited = ""
        elif self._precedes_table(previous, word, following):
            self.expected, self.awaited = "table", ""

    def _begins_tables(self, previous: str, word: str, following: str) -> bool:
        match word:
            case "from":  # and not EXTRACT(DAY FROM a)
                return self.awaited == word
            case "join" | "update":  # and not USE INDEX FOR JOIN, ON DUPLICATE KEY UPDATE and the like
                return previous not in ("for", "key", "on", "before", "after")
            case "straight_join":
                return bool(self.listed)
            case "using":
                return bool(self.listed) and following != "("
            case "tables":
                return previous in _BEFORE_TABLES
        return word == "table" and previous != "show"

    def _precedes_table(self, previous: str, word: str, following: str) -> bool:
        match word:
            case "on":
                return self.awaited == word
            case "insert" | "replace":
                return previous not in ("or", "before", "after") and following != "("
            case "truncate" | "handler" | "describe" | "desc" | "explain":
                return previous in _BEFORE_STATEMENT and following not in ("(", "format", "extended", "partitions")
            case "like":
                return previous in ("(", "a table")
            case "to":
                return previous == "a table"
            case "rename":
                return self.clause == "alter table"
        return word == "references" or (previous, word) == ("value", "for")

    def inner(self, previous: str) -> "_Level":
        """The level that a parenthesis opens. A common table does not know its own name, unless it is recursive."""
        known = self.common_tables[:-1] if (self.clause, previous) == ("with", "as") else self.common_tables
        listed = self.expected and self.listed
        self.expected = ""
        return _Level(known, "table" if previous in ("nextval", "lastval", "setval") else listed, listed)


def _dotted(found: list[Word], place: int) -> list[Word]:
    """The names from this place on that have dots between them."""
    parts = [found[place]]
    while found[place + 1].text == "." and (found[place + 2].text == "*" or _NAME(found[place + 2].written)):
        parts.append(found[place := place + 2])
    return parts


def _name(parts: list[Word], kind: str) -> Name:
    database, name = (part.written for part in parts[:2]) if parts[1:] else (b"", parts[0].written)
    return Name(unquoted(database), unquoted(name), kind, parts[0].start, parts[0].start + len(database))


def names(text: bytes | str) -> Iterator[Name]:
    """In the order in which they are written. Columns, aliases and the names that WITH gives are left out."""
    found = [*words(text), *[Word(";", b";", 0)] * 2]
    levels, previous, place = [_Level()], ";", 0
    while place < len(found) - 2:
        level, parts = levels[-1], _dotted(found, place)
        place += 2 * len(parts) - 1
        word, following, is_name = parts[0].text, found[place].text, _NAME(parts[0].written)
        if word == ";":
            levels = [_Level()]
        elif word == "(":
            levels.append(level.inner(previous))
        elif word == ")":
            levels = levels[:-1] or levels
        elif level.expected and word in _MODIFIERS:
            pass
        elif level.expected and is_name and word not in _NO_NAMES:
            name = _name(parts, level.expected)
            if name.database or name.name.lower() not in level.common_tables:
                yield name
            word, level.expected, level.verb = f"a {name.kind}", "", ""
        elif parts[1:]:
            if is_name and previous != "@@":
                yield _name(parts, "table" if parts[2:] else "call" if following == "(" else "")
            word = ""
        elif level.clause in ("with", "recursive") and previous in (level.clause, ",") and following in ("as", "("):
            level.common_tables += (unquoted(parts[0].written).lower(),)
        else:
            level.read(previous, word, following)
            if is_name and following == "(" and not level.expected:
                yield _name(parts, "call")
        previous = word


@lru_cache(maxsize=4096)
def objects(text: bytes | str, *kinds: str) -> tuple[tuple[str, str], ...]:
    """Each database and name once, in lower case. Without `kinds`, it gives all that are surely no columns."""
    wanted = (name for name in names(text) if name.kind in kinds or (name.kind and not kinds))
    return tuple(dict.fromkeys((name.database.lower(), name.name.lower()) for name in wanted))


def tables(text: bytes | str) -> tuple[tuple[str, str], ...]:
    """The tables and views of a statement or its fingerprint."""
    return objects(text, "table", "view")
