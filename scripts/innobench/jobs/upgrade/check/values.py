"""Columns and values as a server sends them, and when two values are the same."""

import json
import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

from pymysql.constants import FIELD_TYPE

Value = bytes | None
Row = tuple[Value, ...]

_BINARY = 63
# Types that reach an application in one form count as one.
_TYPES = {
    **dict.fromkeys((FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG), "integer"),
    **dict.fromkeys((FIELD_TYPE.LONGLONG, FIELD_TYPE.YEAR), "integer"),
    **dict.fromkeys((FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL), "decimal"),
    **dict.fromkeys((FIELD_TYPE.TIMESTAMP, FIELD_TYPE.DATETIME), "datetime"),
    **dict.fromkeys((FIELD_TYPE.DATE, FIELD_TYPE.NEWDATE), "date"),
    FIELD_TYPE.FLOAT: "float",
    FIELD_TYPE.DOUBLE: "double",
    FIELD_TYPE.TIME: "time",
    FIELD_TYPE.JSON: "json",
    FIELD_TYPE.BIT: "bit",
    FIELD_TYPE.GEOMETRY: "geometry",
    FIELD_TYPE.NULL: "null",
}
# Significant digits that count. Sums of floating-point numbers depend on the order in which rows are read.
_DIGITS = {"float": 5, "double": 11, "decimal": 99, "integer": 99}
NUMBERS = frozenset(_DIGITS)
# In place of a type: a column that does not count, and one whose parts may come in any order.
IGNORED, GATHERED = "ignored", "gathered"


class Column(NamedTuple):
    """`origin` is `table.column`, if it is one as it is stored."""

    label: str
    type: str
    origin: str = ""


def length_at(packet: bytes, place: int) -> tuple[int, int]:
    """A number in the protocol's short form, and the place after it."""
    if (first := packet[place]) < 251:
        return first, place + 1
    end = place + {252: 3, 253: 4, 254: 9}[first]
    return int.from_bytes(packet[place + 1 : end], "little"), end


def row_of(packet: bytes) -> Row:
    values: list[Value] = []
    place = 0
    while place < len(packet):
        if packet[place] == 251:
            values.append(None)
            place += 1
        else:
            length, start = length_at(packet, place)
            values.append(packet[start : (place := start + length)])
    return tuple(values)


@lru_cache(maxsize=8192)
def column_of(definition: bytes) -> Column:
    _, _, _, table, label, name, facts = (value or b"" for value in row_of(definition))
    kind = _TYPES.get(facts[6]) or ("binary" if int.from_bytes(facts[:2], "little") == _BINARY else "text")
    origin = (table + b"." + name).decode(errors="replace") if table and name else ""
    return Column(label.decode(errors="replace"), kind, origin)


def _number(text: str, digits: int = 9999) -> Decimal:
    number = Decimal(text).normalize(Context(prec=digits))
    return number or Decimal(0)


def _sorted_object(members: list[tuple[str, object]]) -> tuple[tuple[str, object], ...]:
    """A key that is there twice stays so, since the engines do not take the same one."""
    return tuple(sorted(members, key=itemgetter(0)))


def _canonical(value: Value, kind: str) -> object:
    """MySQL rewrites a JSON document and MariaDB keeps its text, so documents count by their content."""
    if kind == IGNORED:
        return None
    if not value:
        return value
    if kind == GATHERED:
        return bytes(sorted(value.replace(b" ", b"")))
    with suppress(ValueError, ArithmeticError, RecursionError):
        if kind in _DIGITS:
            return format(_number(value.decode(), _DIGITS[kind]), "f").encode()
        if kind == "json" or value[0] in b"[{":
            content = json.loads(value, parse_float=_number, parse_int=_number, object_pairs_hook=_sorted_object)
            if isinstance(content, tuple | list) or b"\\" in value:
                return repr(content)
    return value


def canonical(row: Row, columns: list[Column]) -> tuple[object, ...]:
    """One spelling for each value."""
    return tuple(_canonical(value, column.type) for value, column in zip(row, columns, strict=True))


def same_value(ours: Value, theirs: Value, kind: str) -> bool:
    """Unlike `canonical`, this is not misled by two numbers that are close and round to other digits."""
    if ours == theirs or _canonical(ours, kind) == _canonical(theirs, kind):
        return True
    with suppress(ValueError):
        if kind in ("float", "double") and ours and theirs:
            return math.isclose(float(ours), float(theirs), rel_tol=10.0 ** -_DIGITS[kind])
    return False


class Unlike(NamedTuple):
    """The places of the columns that differ, and the rows that only one side has."""

    columns: list[int]
    ours: list[Row]
    theirs: list[Row]


def same_rows(ours: Sequence[Row], theirs: Sequence[Row], columns: list[Column]) -> bool:
    """In this order."""
    types = [column.type for column in columns]
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(
        our == their or all(map(same_value, our, their, types)) for our, their in pairs
    )


def _only_in(rows: Sequence[Row], others: Sequence[Row], key: Callable[[Row], Hashable]) -> list[Row]:
    left, found = Counter(map(key, others)), []
    for row in rows:
        left[known := key(row)] -= 1
        if left[known] < 0:
            found.append(row)
    return found


def unlike(ours: Sequence[Row], theirs: Sequence[Row], columns: list[Column]) -> Unlike | None:
    """In any order. A column of the type `ignored` does not count."""
    spelt = partial(canonical, columns=columns)
    for key in (tuple, spelt):
        ours, theirs = _only_in(ours, theirs, key), _only_in(theirs, ours, key)
    # Numbers that are close may round to other digits, so they have the least say in which rows are partners.
    rough = [column._replace(type="float") if column.type == "double" else column for column in columns]
    exact = [column._replace(type=IGNORED) if column.type == "float" else column for column in rough]
    ours, theirs = (
        sorted(rows, key=lambda row: repr((canonical(row, exact), canonical(row, rough)))) for rows in (ours, theirs)
    )
    if same_rows(ours, theirs, columns):
        return None
    values = [list(zip(*map(spelt, rows), strict=True)) or [()] * len(columns) for rows in (ours, theirs)]
    places = [place for place, (our, their) in enumerate(zip(*values, strict=True)) if Counter(our) != Counter(their)]
    return Unlike(places or list(range(len(columns))), ours, theirs)


def ignoring(columns: list[Column], places: Collection[int]) -> list[Column]:
    return [column._replace(type=IGNORED) if place in places else column for place, column in enumerate(columns)]


def shown(row: Row) -> str:
    return " | ".join("NULL" if value is None else value[:60].decode(errors="replace") for value in row)
