"""How much of a statement's answer SQL lays down, and so how much of it two engines must share."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from innobench.sqltext.schemas import is_system
from innobench.sqltext.tables import objects
from innobench.sqltext.tokens import Word, unquoted, words

Topic = Literal["data", "schema", "server"]

# These give another value at each call. SYSDATE() is not among them, since the servers of a check take it for NOW().
_DRAWING = ("uuid", "uuid_short", "uuid_v4", "uuid_v7", "sys_guid", "random_bytes", "encrypt")
DRAWN_ANEW = {f"{name.upper()}()" for name in _DRAWING}
_CALLS = "|".join(
    (*_DRAWING, "rand", "connection_id", "version", "is_used_lock", "ps_current_thread_id", "icu_version")
)
_VARYING = re.compile(rf"(?<![\w$.`])(?:{_CALLS})(?= ?\()|@@")
_VARIABLE = re.compile(r"@@(?:(?:session|local|global)\.)?`?(\w+)`?")
_RANDOM_ORDER = re.compile(r"\border by rand ?\(\??\)")
# Each of these followed by a parenthesis is a table, and no function.
_BEFORE_TABLE = re.compile(r"\b(?:into|table|insert|replace|references|ignore) $")
_SHOWS_SCHEMA = re.compile(
    r"show (?:full |extended )*(?:tables|columns|fields|index|indexes|keys|create (?:table|view))\b"
    r"|(?:describe|desc|explain) \S+(?: \S+)?$"
)
_SHOWS_SERVER = re.compile(r"(?:show|explain|describe|desc|analyze|check|checksum|optimize|repair|help)\b")
_SCHEMA_TABLES = {"tables", "columns", "statistics", "key_column_usage", "table_constraints", "referential_constraints"}
_SCHEMA_TABLES |= {"check_constraints", "schemata", "views", "parameters", "partitions"}
# Each of these is matched with a word and the one after it.
_CLAUSE = re.compile(
    r"(?:order|group) by$|limit |fetch (?:first|next)$|offset \?|for (?:update|share)$|lock in$|into |union "
)
_DEPENDS_ON_ORDER = re.compile(r"(?:any_value|row_number|lag|lead|(?:first|last|nth)_value|ntile) \(|: =")
_COLLECTS = {"group_concat", "json_arrayagg", "json_objectagg"}
_LIMITS = {"limit", "fetch"}


class Ordering(NamedTuple):
    """What a statement says about the order of its rows.

    end       where its own ORDER BY list ends, if it has one
    grouped   its order is that of a GROUP BY, its own or that of a subquery which it reads from
    inner     it has neither, but reads from a subquery that has ORDER BY
    limited   it has LIMIT
    collects  it gathers rows into one value in no stated order, as GROUP_CONCAT does
    loose     a part of it picks or numbers rows by an order that may have ties, or by none
    """

    end: int | None
    grouped: bool
    inner: bool
    limited: bool
    collects: bool
    loose: bool


def topic(query: str) -> Topic:
    """What the statements of a class ask about."""
    named = objects(query, "table", "view", "procedure")
    system = {name for database, name in named if is_system(database)}
    if _SHOWS_SCHEMA.match(query) or (system and system <= _SCHEMA_TABLES):
        return "schema"
    return "server" if system or _SHOWS_SERVER.match(query) else "data"


def varies(query: str, unlike: Collection[str] | None = None) -> str:
    """What makes two servers give other answers even at one clock, if anything does. One of `DRAWN_ANEW` comes last.

    With `unlike`, only those server variables count.
    """
    if unlike is not None:
        query = _VARIABLE.sub(lambda found: found[0] if found[1] in unlike else "?", query)
    query = _RANDOM_ORDER.sub("", query)
    calls = (found[0] for found in _VARYING.finditer(query) if not _BEFORE_TABLE.search(query, 0, found.start()))
    reasons = ("a server variable" if name == "@@" else f"{name.upper()}()" for name in calls)
    return min(reasons, key=DRAWN_ANEW.__contains__, default="")


def ordering(text: bytes, *, sorts_groups: bool = False) -> Ordering:
    """MariaDB, and MySQL before 8.0, sort by GROUP BY where there is no ORDER BY."""
    found = words(text)
    texts = ["", *(word.text for word in found), ""]
    # For each open parenthesis, the word before it and the clauses in it.
    levels: list[set[str]] = [set()]
    end, collects, loose, inner = None, False, False, set[str]()
    sorting = {"order", "group"} if sorts_groups else {"order"}
    for previous, word, following in zip(texts, found, texts[2:], strict=False):
        pair = f"{word.text} {following}"
        loose |= bool(_DEPENDS_ON_ORDER.match(pair))
        if word.text == "(":
            levels.append({previous} & {"from", "exists", *_COLLECTS})
        elif word.text == ")":
            clauses = levels.pop() if len(levels) > 1 else set()
            inner |= clauses & sorting if "from" in clauses and len(levels) == 1 else set()
            collects |= "order" not in clauses and bool(clauses & _COLLECTS)
            loose |= not clauses & {"exists", *sorting} and bool(clauses & _LIMITS)
        elif previous != "." and _CLAUSE.match(pair):
            levels[-1].add(word.text)
            if len(levels) == 1 and word.text == "order":
                end = len(text)
            elif len(levels) == 1 and end == len(text):
                end = word.start
    if end is not None and [word.text for word in found if word.start < end][-3:] == ["order", "by", "null"]:
        end = None
    if end is not None and _RANDOM_ORDER.search(" ".join(texts).replace("( ", "(").replace(" )", ")")):
        end = None
    unsorted = not levels[0] & {"order", "union"}
    source = inner if "group" not in levels[0] else sorting & {"group"}
    grouped, from_inner = unsorted and source == {"group"}, unsorted and "order" in source
    return Ordering(end, grouped, from_inner, bool(levels[0] & _LIMITS), collects, loose)


def limit_start(text: bytes) -> int:
    """Where the LIMIT that ends it begins, or 0."""
    found = words(text)
    place = next((place for place in reversed(range(len(found))) if found[place].text == "limit"), 0)
    return found[place].start if place and ")" not in [word.text for word in found[place:]] else 0


def with_ties_broken(text: bytes, end: int, columns: Sequence[int], direction: str) -> bytes:
    """The statement, ordered further by these columns of its result, which count from 1."""
    more = "".join(f", {column} {direction}" for column in columns)
    return text[:end] + f"\n{more} ".encode() + text[end:]


def _items(found: Sequence[Word], start: int, ends: tuple[str, ...] = ()) -> Iterator[list[Word]]:
    """The parts between the commas of one list, which ends with its parenthesis or before one of `ends`."""
    depth, item = 0, list[Word]()
    for word in found[start:]:
        depth += {"(": 1, ")": -1}.get(word.text, 0)
        if depth < 0 or (not depth and word.text in ends):
            break
        if depth or word.text != ",":
            item.append(word)
        else:
            yield item
            item = []
    yield item


def _varying(item: Sequence[Word]) -> int:
    return len(_VARYING.findall(" ".join(word.text for word in item)))


def varying_results(query: str, columns: int) -> set[int] | None:
    """The places of the columns that vary. It is None unless the select list accounts for all that varies."""
    found = words(query)
    items = list(_items(found, 1, ("from", "union", "into"))) if found and found[0].text == "select" else []
    if len(items) != columns or sum(map(_varying, items)) != _varying(found):
        return None
    return {place for place, item in enumerate(items) if _varying(item)}


def varying_targets(text: bytes, columns: Sequence[str]) -> set[str] | None:
    """The same for the columns that a plain INSERT or UPDATE stores, by name in lower case."""
    found = words(text)
    texts = [word.text for word in found]
    targets: list[tuple[str, list[Word]]] = []
    start = next((place for place, word in enumerate(texts) if word in ("values", "value", "select", "set")), 0)
    if texts[start] == "set":
        for item in filter(None, _items(found, start + 1, ("where", "order", "limit", "on"))):
            sign = next((place for place, word in enumerate(item) if word.text == "="), 0)
            targets.append((unquoted(item[sign - 1].written), item[sign:]))
    elif start:
        opening = texts.index("(") if "(" in texts[:start] else 0
        names = [unquoted(item[-1].written) for item in _items(found, opening + 1) if item] if opening else columns
        if texts[start] == "select":
            targets += zip(names, _items(found, start + 1, ("from", "on")), strict=False)
        place = start + 1
        while texts[start] != "select" and texts[place : place + 1] == ["("]:
            row = list(_items(found, place + 1))
            targets += zip(names, row, strict=False)
            place += sum(len(item) + 1 for item in row) + 2
        found = found[start:]
    if sum(_varying(item) for _, item in targets) != _varying(found):
        return None
    named = {name.lower() for name, item in targets if _varying(item)}
    if any(name.lower() in named and not _varying(item) for name, item in targets):
        return None
    # An assignment sees those before it.
    for name, item in targets:
        named |= {name.lower()} if any(unquoted(word.written).lower() in named for word in item) else set()
    return named
