"""How much of a statement's answer SQL lays down, and so how much of it two engines must share."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from innobench.sqltext.fingerprint import masked

# ordered: the rows and their order, but for ties. rows: the rows. count: their number. nothing: not even that.
Promise = Literal["ordered", "rows", "count", "nothing"]

_CALLS = (
    "rand|uuid|uuid_short|uuid_v4|uuid_v7|sys_guid|random_bytes|now|sysdate|curdate|curtime|connection_id|version"
    "|last_insert_id|found_rows|row_count|user|session_user|system_user|database|schema|nextval|lastval|is_used_lock"
    "|is_free_lock"
)
_VARYING = re.compile(
    rf"(?<![\w$.`])(?:(?:{_CALLS}) ?\(|unix_timestamp ?\( ?\)|(?:next|previous) value for"
    r"|(?:current|utc)_(?:timestamp|date|time|user|role)\b|localtime(?:stamp)?\b)"
)
_OF_THE_SERVER = re.compile(
    r"^(?:show|explain|describe|desc|analyze|check|checksum|optimize|repair|help)\b|@@"
    r"|\b(?:information_schema|performance_schema|sys|mysql)`? ?\."
)
_TOKENS = re.compile(
    rb"(?<![\w$.@])(group_concat\s*\(|order\s+by\b|limit\b|fetch\s+(?:first|next)\b|offset\s+\d|for\s+(?:update|share)\b"
    rb"|lock\s+in\b|into\b)|[()]",
    re.IGNORECASE,
)
_BY_CHANCE_OF_ORDER = re.compile(
    rb"\b(?:any_value|json_arrayagg|json_objectagg|row_number|lag|lead|(?:first|last|nth)_value|ntile)\s*\(|:=",
    re.IGNORECASE,
)


class Ordering(NamedTuple):
    """`end` is where the statement's own ORDER BY list ends, if it has one."""

    promise: Promise
    end: int | None


def varies(query: str) -> str:
    """Why the answers to a class differ from run to run or from server to server, if they do."""
    if _OF_THE_SERVER.search(query):
        return "it asks about the server"
    return f"it uses {found[0].rstrip('() ').upper()}" if (found := _VARYING.search(query)) else ""


def ordering(text: bytes) -> Ordering:
    blank = masked(text)
    levels: list[set[bytes]] = [set()]
    end, unordered_part = None, False
    for token in _TOKENS.finditer(blank):
        word = re.split(rb"[\s(]", token[0].lower())[0]
        if token[0].endswith(b"("):
            levels.append({word})
        elif word == b")":
            inner = levels.pop() if len(levels) > 1 else set()
            unordered_part |= b"order" not in inner and bool(inner & {b"limit", b"fetch", b"group_concat"})
        else:
            levels[-1].add(word)
            if len(levels) == 1 and word == b"order":
                end = len(text)
            elif len(levels) == 1 and end == len(text):
                end = token.start()
    if unordered_part or _BY_CHANCE_OF_ORDER.search(blank):
        return Ordering("nothing", end)
    if end is not None and not re.search(rb"\border\s+by\s+null\s*$", blank[:end], re.IGNORECASE):
        return Ordering("ordered", end)
    return Ordering("count" if levels[0] & {b"limit", b"fetch"} else "rows", None)


def names_any(query: str, names: Collection[str]) -> bool:
    return bool(names) and any(word in names for word in re.findall(r"[\w$]+", query.lower()))


def unordered_objects(definitions: Collection[tuple[str, str]]) -> set[str]:
    """Of views and routines, each a name and its text: those whose answer depends on an order that nothing asks for."""
    found = {name.lower() for name, text in definitions if ordering(text.encode()).promise in ("nothing", "count")}
    while more := {name.lower() for name, text in definitions if names_any(text, found)} - found:
        found |= more
    return found


def with_ties_broken(text: bytes, end: int, columns: Sequence[int], direction: str) -> bytes:
    """The statement, ordered further by these columns of its result, which count from 1."""
    more = "".join(f", {column} {direction}" for column in columns)
    return text[:end] + f"\n{more} ".encode() + text[end:]
