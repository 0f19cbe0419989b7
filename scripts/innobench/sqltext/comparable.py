"""How much of a statement's answer SQL lays down, and so how much of it two engines must share."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from innobench.sqltext.schemas import is_system
from innobench.sqltext.tables import objects
from innobench.sqltext.tokens import words

# ordered: the rows and their order, but for ties. rows: the rows. count: their number. nothing: not even that.
Guarantee = Literal["ordered", "rows", "count", "nothing"]

_CALLS = (
    "rand|uuid|uuid_short|uuid_v4|uuid_v7|sys_guid|random_bytes|now|sysdate|curdate|curtime|connection_id|version"
    "|last_insert_id|found_rows|row_count|user|session_user|system_user|database|schema|nextval|lastval|is_used_lock"
    "|is_free_lock"
)
_VARYING = re.compile(
    rf"(?<![\w$.`])(?:(?:{_CALLS}) ?\(|unix_timestamp ?\( ?\)|(?:next|previous) value for"
    r"|(?:current|utc)_(?:timestamp|date|time|user|role)\b|localtime(?:stamp)?\b)"
)
_ABOUT_THE_SERVER = re.compile(
    r"(?:show|explain|describe|desc|analyze|check|checksum|optimize|repair|help)\b|(?s:.*)@@"
)
# Each of these is matched with a word and the one after it.
_CLAUSE = re.compile(r"order by$|limit |fetch (?:first|next)$|offset \?|for (?:update|share)$|lock in$|into ")
_DEPENDS_ON_ORDER = re.compile(
    r"(?:any_value|json_arrayagg|json_objectagg|row_number|lag|lead|(?:first|last|nth)_value|ntile) \(|: ="
)


class Ordering(NamedTuple):
    """`end` is where the statement's own ORDER BY list ends, if it has one."""

    guarantee: Guarantee
    end: int | None


def varies(query: str) -> str:
    """Why the answers to a class differ from run to run or from server to server, if they do."""
    if _ABOUT_THE_SERVER.match(query) or any(is_system(database) for database, _ in objects(query)):
        return "it asks about the server"
    return f"it uses {found[0].rstrip('() ').upper()}" if (found := _VARYING.search(query)) else ""


def ordering(text: bytes) -> Ordering:
    found = words(text)
    texts = ["", *(word.text for word in found), ""]
    # For each open parenthesis, the clauses in it.
    levels: list[set[str]] = [set()]
    end, unordered_part = None, False
    for previous, word, following in zip(texts, found, texts[2:], strict=False):
        pair = f"{word.text} {following}"
        unordered_part |= bool(_DEPENDS_ON_ORDER.match(pair))
        if word.text == "(":
            levels.append({previous} & {"group_concat"})
        elif word.text == ")":
            inner = levels.pop() if len(levels) > 1 else set()
            unordered_part |= "order" not in inner and bool(inner & {"limit", "fetch", "group_concat"})
        elif previous != "." and _CLAUSE.match(pair):
            levels[-1].add(word.text)
            if len(levels) == 1 and word.text == "order":
                end = len(text)
            elif len(levels) == 1 and end == len(text):
                end = word.start
    if unordered_part:
        return Ordering("nothing", end)
    if end is not None and [word.text for word in found if word.start < end][-3:] != ["order", "by", "null"]:
        return Ordering("ordered", end)
    return Ordering("count" if levels[0] & {"limit", "fetch"} else "rows", None)


def uses_any(text: bytes | str, names: Collection[str]) -> bool:
    """Whether it reads one of these views, or calls one of these routines."""
    return any(name in names for _, name in objects(text))


def unordered_objects(definitions: Collection[tuple[str, str]]) -> set[str]:
    """Of views and routines, each a name and its text: those whose answer depends on an order that nothing asks for."""
    texts = [(name.lower(), text.encode()) for name, text in definitions]
    found = {name for name, text in texts if ordering(text).guarantee in ("nothing", "count")}
    while found and (more := {name for name, text in texts if uses_any(text, found)} - found):
        found |= more
    return found


def with_ties_broken(text: bytes, end: int, columns: Sequence[int], direction: str) -> bytes:
    """The statement, ordered further by these columns of its result, which count from 1."""
    more = "".join(f", {column} {direction}" for column in columns)
    return text[:end] + f"\n{more} ".encode() + text[end:]
